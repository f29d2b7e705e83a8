"""Month end in the console and by the API."""

import io

import openpyxl
import pytest

from records.jobs import jobs
from records.models import Period, Preference, Rate, Source, Type
from records.pay import closings
from tests.helpers import command, form_in, rows_of
from tests.pay import close, collect, dairy, listed, paid, set_rate
from tests.records.ledger.test_balances import words
from tests.records.ledger.test_bulk_decisions import finish

MARCH = "/ops/pay/open/?since=2026-03-01&through=2026-03-31"


@pytest.fixture(autouse=True)
def priced(cast):
    dairy()


def closing_form(person, address=MARCH):
    return form_in(person.get(address)) | {"reason": "month end"}


def rates_page():
    return f"/ops/setup/types/{Type.objects.get(code='milk').id}/rates/"


def rate_form(admin, **values):
    return form_in(admin.get(rates_page()), "amount") | {"amount": "50", "since": "2026-04-01"} | values


def test_the_preview_shows_the_figures_and_the_doubts_and_changes_nothing(cast):
    collect(cast.amina, "03-02", "7.3", x_fat="4"), collect(cast.amina, "03-03", "9", "417", type="gold")
    cast.amina.dispute({"collected_at": "2026-03-04T06:00", "quantity": "1"})
    page = words(cast.olive.get(MARCH))

    for said in ("To pay 397.73 KES", "Open disputes: 1", "no account: 1", "Carried forward -540.00"):
        assert said in page
    refused = cast.olive.send(closing_form(cast.olive) | {"reason": ""})
    assert (refused.status_code, Period.objects.exists()) == (422, False) and "Give a reason" in refused.text


def test_closing_leads_to_the_list_and_a_second_tab_is_told_that_it_is_closed(cast):
    collect(cast.amina, "03-02", "2")
    first, second = closing_form(cast.olive), closing_form(cast.oscar)
    done, late = cast.olive.send(first), cast.oscar.send(second)

    period = Period.objects.get()
    assert done["Location"] == f"/ops/pay/{period.id}/" == cast.olive.send(first)["Location"]
    assert late.status_code == 412 and "closed meanwhile" in late.text
    assert cast.olive.get(MARCH).redirect_chain[-1][0] == done["Location"]
    assert "Closed a period" in cast.olive.get("/ops/activity/").text


def test_figures_that_changed_are_shown_again_with_the_reason_kept(cast):
    form = closing_form(cast.olive)
    collect(cast.amina, "03-02", "2")
    again = cast.olive.send(form)
    assert again.status_code == 412 and "91.00 KES" in words(again) and not Period.objects.exists()
    cast.olive.send(form_in(again))
    assert (Period.objects.get().reason, paid("03-31")) == ("month end", {"00417": "91 0 0 91"})


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ("through=2026-03-31", "needs its first day"),
        ("through=soon&since=2026-03-01", "valid date"),
        ("through=9999-12-31&since=0001-01-01", "out of range"),
        ("through=2999-01-01&since=2026-03-01", "must end before today"),
    ],
)
def test_days_that_cannot_be_closed_say_why(olive, query, said):
    assert said in olive.get(f"/ops/pay/open/?{query}").text


def test_a_statement_adds_up_names_each_adjustment_and_never_changes(cast):
    first = collect(cast.amina, "03-02", "10.5", x_fat="3.9")
    collect(cast.amina, "03-03", "7.3", x_fat="4"), collect(cast.amina, "03-03", "1", "417")
    close("03-31")

    def statement(through):
        id = Period.objects.get(through=f"2026-{through}").id
        return words(cast.olive.get(f"/ops/pay/{id}/statements/?source=00417")).partition("Print")[2]

    march = statement("03-31")
    cast.olive.send(cast.olive.correction(first, quantity="10", x_fat="3.5", collected_at="2026-03-09T07:00"))
    Source.objects.filter(code="00417").update(name="Renamed", account="new")
    close("04-30")

    assert statement("03-31") == march and "Hill Farm" not in march
    assert f"Mar 2 06:00{first.receipt}10.5 LFat % 3.945.50477.75" in march and "To pay829.98 KES" in march
    assert f"{first.receipt}-0.5 LMilk · Corrected: misread-22.75" in statement("04-30")
    assert "Carried forward-22.75" in statement("04-30")


def test_the_list_is_the_same_by_command_excel_csv_and_api(cast):
    Source.objects.update(account="0012345678901234567")
    collect(cast.amina, "03-02", "7.3", x_fat="4"), collect(cast.amina, "03-02", "1", "417")
    close("03-31")
    [period] = cast.olive.api("GET", "periods").json()["periods"]
    first = cast.olive.api("GET", f"periods/{period['id']}/payments?limit=1").json()
    rest = cast.olive.api("GET", f"periods/{period['id']}/payments?after={first['next']}").json()

    def download(kind):
        return b"".join(cast.olive.get(f"/ops/pay/{period['id']}/?export={kind}").streaming_content)

    assert (period["to_pay"], period["perhaps_paid"]) == ("397.73", False)
    assert first["payments"] + rest["payments"] == listed("03-31")
    assert [row["to_pay"] for row in rows_of(download("csv").decode())] == ["352.23", "45.50"]
    assert download("csv").decode() == command("export_pay", "--through", "2026-03-31")
    row = list(openpyxl.load_workbook(io.BytesIO(download("xlsx"))).active.values)[1]
    assert (row[0], row[2], row[6]) == ("00417", "0012345678901234567", 352.23)


def test_half_a_list_is_shown_nowhere(cast, monkeypatch):
    monkeypatch.setattr(jobs, "PATIENCE", 0)
    monkeypatch.setitem(vars(closings.WRITE), "size", 1)
    collect(cast.amina, "03-02", "2")
    page = cast.olive.send(closing_form(cast.olive))["Location"]

    for address in (page, f"{page}?export=csv", f"{page}statements/", f"{page}adjustments/"):
        assert "once all is written" in cast.olive.get(address).text
    assert cast.olive.api("GET", "periods").json()["periods"] == []
    assert cast.olive.api("GET", f"periods/{Period.objects.get().id}/payments").status_code == 404
    assert "still being written" in cast.olive.get("/ops/pay/open/").text
    finish()
    assert "91.00" in cast.olive.get(page).text


def test_an_admin_sets_bands_and_removes_an_open_rate(ada):
    ada.send(rate_form(ada, band="fat>=", least="4,5"))
    ada.send(rate_form(ada, amount="47"))
    assert "Fat % ≥ 4.5 50.00 KES/L Remove Any other record 47.00 KES/L" in words(ada.get(rates_page()))
    close("03-31")
    removing = form_in(ada.get(rates_page()))
    closed, band = Rate.objects.get(value="4"), Rate.objects.get(value="4.5")

    assert "are closed" in ada.send(removing | {"remove": closed.id}).text
    ada.send(removing | {"remove": band.id})
    assert list(Rate.objects.filter(since="2026-04-01").values_list("amount", flat=True)) == [47_000_000]


@pytest.mark.parametrize("wrong", [{"least": "4"}, {"band": "fat>="}, {"amount": "much"}, {"since": ""}])
def test_a_wrong_rate_comes_back_as_typed(ada, wrong):
    refused = ada.send(form := rate_form(ada, **wrong))
    assert (refused.status_code, Rate.objects.count()) == (422, 3)
    assert form_in(refused, "amount")["amount"] == form["amount"]


def test_a_missing_threshold_is_marked_at_its_own_box(ada):
    assert list(ada.send(rate_form(ada, band="fat>=")).context["errors"]) == ["least"]


def test_a_first_rate_is_offered_from_the_day_that_the_first_period_is(ada):
    Rate.objects.all().delete()
    offered = form_in(ada.get(rates_page()), "amount")["since"]
    assert offered == ada.get("/ops/pay/").context["days"]["since"].value()


def test_a_rate_set_on_an_old_page_overwrites_nobodys(ada):
    old = rate_form(ada)
    set_rate("51", since="04-01")
    assert ada.send(old).status_code == 412 and Rate.objects.get(since="2026-04-01").amount == 51_000_000


def test_the_currency_is_set_in_the_console_until_a_period_is_closed_in_it(ada):
    def choose(code):
        return ada.send(form_in(ada.get("/ops/setup/site/"), "currency") | {"currency": code})

    assert "like KES" in choose("shillings").text
    choose("ugx")
    close("03-31")
    assert "stays UGX" in choose("KES").text and "stays UGX" in choose("").text
    assert Preference.objects.get(name="currency").value == "UGX"
