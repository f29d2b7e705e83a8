"""What a period's pages say around the amounts."""

from records.models import Period, Record, Type
from tests.helpers import command, history_form, uploaded
from tests.pay import close, collect, dairy
from tests.records.ledger.test_balances import words

MARCH = "/ops/pay/open/?since=2026-03-01&through=2026-03-31"


def rename_everything(settings):
    milk = Type.objects.get(code="milk")
    label = milk.fields[0].label
    milk.name, milk.own_fields = "Raw milk", milk.own_fields.replace(f'"{label}"', '"Butterfat"')
    milk.save()
    settings.SITE_NAME = "Valley Creamery"


def test_a_closed_statement_keeps_its_names(amina, olive, settings):
    dairy(), collect(amina, "03-05", "10", x_fat="4.1"), olive.get("/ops/")
    settings.SITE_NAME = "Hill Dairy"
    close("03-31")
    period = f"/ops/pay/{Period.objects.get().id}/"

    def statement():
        return olive.get(f"{period}statements/").text.partition("<article")[2].partition("</article>")[0]

    before = statement()
    rename_everything(settings)
    assert statement() == before and "Hill Dairy" in before and "Fat % 4.1" in before
    assert "Raw milk" not in olive.get(period).text

    collect(amina, "04-05", "10", x_fat="4.1"), close("04-30")
    april = olive.get(f"/ops/pay/{Period.objects.last().id}/statements/").text
    assert "Raw milk" in april and "Butterfat 4.1" in april


def test_the_figures_add_up_to_what_is_paid(amina, olive):
    dairy(), collect(amina, "03-05", "10"), collect(amina, "03-06", "2", source="417", type="gold")
    assert "Carried forward -120.00 KES Left for the next" in words(olive.get(MARCH))
    close("03-31")
    collect(amina, "03-07", "2", source="417")
    preview = words(olive.get("/ops/pay/open/?through=2026-04-30"))
    close("04-30")
    for page in preview, words(olive.get(f"/ops/pay/{Period.objects.last().id}/")):
        assert "Adjustments 91.00 KES To earlier periods Brought forward -120.00 KES" in page
        assert "Carried forward -29.00 KES Left for the next" in page


def test_a_preview_says_how_much_imported_history_it_would_pay_for(ada):
    dairy()
    rows = b"brian,milk,417,5,2026-02-27\nbrian,milk,417,6,2026-03-02\n"
    ada.send(history_form(ada, b"collector,type,source,quantity,date\n" + rows))
    assert "Imported records that this would pay for: 1 " in words(ada.get(MARCH))
    assert "Imported records" not in ada.get(MARCH.replace("03-01", "03-03")).text


def test_history_that_is_imported_into_closed_days_is_counted_too(amina, ada):
    dairy(), close("03-31"), collect(amina, "03-05", "10")
    rows = b"brian,milk,417,5,2026-02-27\nbrian,milk,417,6,2026-03-02\nbrian,milk,417,7,2026-04-02\n"
    ada.send(history_form(ada, b"collector,type,source,quantity,date\n" + rows))
    april = words(ada.get("/ops/pay/open/?through=2026-04-30"))
    assert "Imported records that this would pay for: 2 " in april

    close("04-30")
    ada.send(ada.correction(Record.objects.get(collected_at__month=3, imported__isnull=False), quantity="8"))
    may = words(ada.get("/ops/pay/open/?through=2026-05-31"))
    assert "Adjustments 91.00 KES" in may and "Imported records" not in may


def test_an_import_says_how_many_new_rows_fall_in_closed_days(ada, tmp_path):
    dairy(), close("03-31")
    days = ["02-28 23:59", "03-01 00:00", "03-31 23:59", "04-01 00:00"]
    file = tmp_path / "old.csv"
    file.write_text(
        "collector,type,source,quantity,date\n" + "".join(f"brian,milk,417,5,2026-{day}\n" for day in days)
    )
    said = "New rows dated in closed periods: 2."
    assert said in ada.get(uploaded(ada, file.read_bytes(), "old.csv", to="history")).text
    assert said in command("import_records", file)
    assert "closed periods" not in command("import_records", file, "--preview")


def test_imported_records_that_have_no_rate_are_not_said_to_be_paid(amina, ada):
    dairy(), collect(amina, "03-05", "10")
    ada.send(history_form(ada, b"collector,type,source,quantity,date\nbrian,cash,417,5,2026-03-02\n"))
    assert Record.objects.count() == 2 and "Imported records" not in ada.get(MARCH).text


def test_a_request_that_leaves_the_quantity_says_what_it_changes(amina, olive):
    dairy()
    amina.send(amina.request(collect(amina, "03-05", "10", x_fat="41"), x_fat="4.1"))
    assert "Asked for: Fat % 4.1 " in words(olive.get(MARCH))
