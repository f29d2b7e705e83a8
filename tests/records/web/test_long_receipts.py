from records.db import keyset
from records.models import Record
from tests.ops_console.test_long_histories import changes, corrected, disputes, pages

__all__ = ["corrected"]


def test_a_receipts_history_is_paged_and_loses_no_change(corrected, amina):
    first, second = pages(amina, corrected.get_absolute_url())
    assert changes(first) == [(n, n + 1) for n in range(1, 50)]
    assert changes(second) == [(n, n + 1) for n in range(50, 54)]


def test_a_receipts_disputes_are_paged(amina, monkeypatch):
    monkeypatch.setattr(keyset, "PAGE", 2)
    form = amina.form()
    for quantity in "1234":
        amina.send(form | {"quantity": quantity})
    record = Record.objects.get()
    first, second = map(disputes, pages(amina, record.get_absolute_url()))
    assert (len(first), len(second)) == (2, 1)
    assert first | second == {str(each.id) for each in record.disputes.all()}
