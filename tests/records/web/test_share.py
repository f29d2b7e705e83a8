"""The queue for heavy answers."""

import threading
from contextlib import contextmanager

from django.http import HttpRequest, HttpResponse

from records.models import Type
from records.web import share
from tests.helpers import books, rows_of

EXPORT = "/ops/records/?export=csv"


@contextmanager
def another_file():
    """Something heavy is being made until the event is set."""
    begun, done = threading.Event(), threading.Event()

    def make(request):
        begun.set()
        done.wait(30)
        return HttpResponse()

    thread = threading.Thread(target=share.heavy(make), args=[HttpRequest()])
    thread.start()
    begun.wait(30)
    try:
        yield done
    finally:
        done.set()
        thread.join()


def test_an_export_waits_its_turn(amina, olive):
    amina.record()
    with another_file() as done:
        threading.Timer(0.2, done.set).start()
        answer = olive.get(EXPORT)
        assert done.is_set() and len(rows_of(answer.getvalue().decode("utf-8-sig"))) == 1


def test_a_long_wait_ends_in_a_page_that_offers_to_try_again(amina, olive, monkeypatch):
    monkeypatch.setattr(share, "PATIENCE", 0)
    with another_file():
        answer = olive.get(EXPORT)
        assert answer.status_code == 503 and f'href="{EXPORT}">Try again' in answer.text
        assert amina.get("/phone/catalog?after=").status_code == 200
    assert olive.get(EXPORT).status_code == 200


def test_only_a_long_sheet_takes_its_turn(amina, brian, olive, monkeypatch):
    monkeypatch.setattr(share, "PATIENCE", 0)
    monkeypatch.setattr(share, "LIGHT", 1)
    amina.record(quantity="1"), amina.record(quantity="2"), brian.record(quantity="4")
    long, short = olive.handover(amina, "3"), olive.handover(brian, "4")
    with another_file():
        assert (
            olive.get(f"/ops/handovers/{amina.user.id}/{Type.objects.get(code='milk').id}/").status_code
            == 503
        )
        assert (olive.send(long).status_code, olive.send(short).status_code) == (503, 303)
        assert books(status="approved") == {"milk": (1, 4)}
    olive.send(long)
    assert books(status="approved") == {"milk": (3, 7)}


def test_only_long_totals_and_statements_take_their_turn(amina, olive, monkeypatch):
    monkeypatch.setattr(share, "PATIENCE", 0)
    pages = ["/ops/totals/", f"/ops/totals/source/{amina.record().source_id}/"]
    with another_file():
        assert [olive.get(page).status_code for page in pages] == [200, 200]
        monkeypatch.setattr(share, "LIGHT", 0)
        assert [olive.get(page).status_code for page in pages] == [503, 503]
