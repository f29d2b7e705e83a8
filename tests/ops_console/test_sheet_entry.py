from decimal import Decimal

import pytest
from django.utils import timezone

from records.ledger import lookalikes
from records.models import Dispute, Record, Source, Type
from tests.helpers import CAN, FAT, GRADE, at_once, books, entry, flag_lookalikes, give_fields
from tests.ops_console.test_rounds import farms
from tests.rounds import at, give_round, stop_states
from tests.sheets import filled, ticked

MORNING, EVENING = (6 * 60, 10 * 60), (16 * 60, 19 * 60)


def address(round, days_ago=1):
    return f"/ops/records/sheet/?round={round.id}&day={at('12:00', days_ago).date()}"


@pytest.fixture
def sheet(amina):
    """Yesterday's."""
    return address(give_round(amina, window=MORNING, now=at("05:00", 5)))


def milk(count, total):
    return {"milk": (count, Decimal(total))}


def from_phone(person, clock="07:30", **values):
    person.sync(entry({"collected_at": at(clock, 1).isoformat()} | values))


def test_rows_are_recorded_as_slips_inside_the_hours(sheet, olive, amina):
    stops = {"00417": "7,5", "00418": {"quantity": "0", "note": "Cow is dry"}}
    form = filled(olive.get(sheet), stops, [{"source": "hill farm", "quantity": "2", "reference": "A1"}])
    page = olive.send(form, follow=True)
    assert "3 rows were recorded" in page.text and "Hill Farm" in page.text
    assert stop_states(1) == {"Morning": [("00417", "done"), ("00418", "nothing")]}
    made = set(Record.objects.values_list("collector", "entered_by", "collected_at"))
    assert made == {(amina.user.id, olive.user.id, at("06:00", 1))}
    assert "3 rows had arrived before" in olive.send(form, follow=True).text
    assert books() == milk(3, "9.5") and not Dispute.objects.exists()


def test_two_operators_type_the_same_paper_at_once(sheet, cast):
    typed = {"00417": "7.5", "00418": "3"}, [{"source": "417", "quantity": "2"}]
    one, other = (filled(who.get(sheet), *typed) for who in (cast.olive, cast.oscar))
    at_once(lambda: cast.olive.send(one), lambda: cast.oscar.send(other))
    assert books() == milk(3, "12.5") and not Dispute.objects.exists()


def test_wrong_rows_come_back_and_the_rest_are_recorded(sheet, olive):
    blanks = [{"source": "nobody", "quantity": "4"}, {"source": "417", "quantity": "0"}]
    first = filled(olive.get(sheet), {"00417": "7.5", "00418": "3x"}, blanks)
    page = olive.send(first)
    assert page.status_code == 422 and "1 row was recorded" in page.text and "Say why" in page.text
    assert {"3x", "nobody", "4", "417"} <= set(filled(page).values())
    olive.send(filled(page, {"00418": "3"}) | {"source.1": "", "quantity.1": "", "note.2": "Away"})
    olive.send(first)  # A reload of the page that showed the errors.
    assert books() == milk(3, "10.5") and not Dispute.objects.exists()


def test_a_row_changed_on_an_old_page_is_a_conflict(sheet, olive):
    old = olive.get(sheet)
    olive.send(filled(old, {"00417": "7.5"}))
    assert "1 row is under review" in olive.send(filled(old, {"00417": "5.7"}), follow=True).text
    assert books() == milk(1, "7.5")
    assert list(Dispute.objects.values_list("kind", "quantity")) == [("conflict", 5700)]


def test_a_voided_row_can_be_typed_again_but_an_old_page_does_not_revive_it(sheet, olive):
    old = filled(olive.get(sheet), {"00417": "7.5"})
    olive.send(old)
    olive.send(olive.selection("void", Record.objects.get()))
    olive.send(old)
    assert not Record.objects.live().exists()
    again = filled(olive.get(sheet), {"00417": "7.5"})
    olive.send(again), olive.send(again)
    assert books() == milk(1, "7.5")


def test_a_row_corrected_to_another_source_frees_its_stop(sheet, olive):
    olive.send(filled(olive.get(sheet), {"00417": "7.5"}))
    olive.send(olive.correction(Record.objects.get(), source="00418"))
    olive.send(filled(olive.get(sheet), {"00417": "2"}))
    assert books() == milk(2, "9.5")


def test_a_row_whose_time_was_corrected_stays_typed(sheet, olive):
    olive.send(filled(olive.get(sheet), {"00417": "7.5"}))
    olive.send(olive.correction(Record.objects.get(), collected_at=at("11:00", 1).isoformat()))
    assert [row.line.quantity for row in olive.get(sheet).context["rows"][:2]] == [7500, 0]


def test_the_same_paper_typed_anew_adds_nothing_and_a_difference_is_asked_about(sheet, olive, cast):
    olive.send(filled(olive.get(sheet), {"00417": "7.5", "00418": "3"}))
    page = cast.oscar.send(filled(cast.oscar.get(sheet), {"00417": "7.50", "00418": "8"}))
    assert "1 row had arrived before" in page.text and "has an entry already" in page.text
    assert books() == milk(2, "10.5")


def test_what_a_phone_sends_while_the_sheet_is_open_is_not_recorded_again(sheet, olive, amina):
    form = filled(olive.get(sheet), {"00417": "12.5", "00418": "4"})
    from_phone(amina), from_phone(amina, source="00418", quantity="3")
    page = olive.send(form)
    assert "Already sent" in page.text and "has an entry already" in page.text
    assert olive.send(filled(page)).status_code == 422 and books() == milk(2, "15.5")
    olive.send(ticked(page)), olive.send(ticked(page))
    assert books() == milk(3, "19.5")


def test_a_stop_collected_after_hours_is_asked_about(sheet, olive, amina):
    from_phone(amina, "10:05")
    page = olive.get(sheet)
    assert "Collected at 10:05" in page.text
    assert olive.send(filled(page, {"00417": "12.5"})).status_code == 422
    assert books() == milk(1, "12.5")


@pytest.mark.parametrize("clock", ["07:30", "10:20"])
@pytest.mark.parametrize("quantity", ["7.5", "8"])
def test_a_phone_that_comes_back_is_flagged_once(sheet, olive, amina, clock, quantity):
    olive.send(filled(olive.get(sheet), {"00417": "7.5"}))
    flag_lookalikes()
    from_phone(amina, clock, quantity=quantity)
    flag_lookalikes()
    flag = Dispute.objects.flags().open().get()
    olive.decide(flag, "void-twin")
    flag_lookalikes()
    assert books() == milk(1, quantity) and not Dispute.objects.open().exists()


def test_a_pair_judged_real_is_not_raised_again(sheet, olive, amina):
    olive.send(filled(olive.get(sheet), {"00417": "7.5"}))
    from_phone(amina)
    flag_lookalikes()
    flag = Dispute.objects.get()
    olive.decide(flag, "both-real")
    olive.send(olive.correction(flag.record, note="Second can"))
    flag_lookalikes()
    assert books() == milk(2, "20") and not Dispute.objects.open().exists()


def test_the_evening_does_not_look_like_the_morning(sheet, olive, amina):
    evening = address(give_round(amina, name="Evening", window=EVENING, now=at("05:00", 5)))
    olive.send(filled(olive.get(sheet), {"00417": "5", "00418": "5"}))
    olive.send(filled(olive.get(evening), {"00417": "5"}))
    from_phone(amina, "17:00", source="00418", quantity="6")
    flag_lookalikes()
    assert books() == milk(4, "21") and not Dispute.objects.exists()


def test_an_odd_quantity_needs_a_tick(sheet, olive):
    Type.objects.update(high=50_000)
    page = olive.send(filled(olive.get(sheet), {"00417": "75"}))
    assert "Is 75 L right?" in page.text
    assert olive.send(filled(page)).status_code == 422 and books() == {}
    olive.send(ticked(page))
    assert books() == milk(1, "75")


def test_with_no_round_a_second_slip_from_one_source_needs_a_tick(olive, amina):
    query = {"collector": amina.user.id, "type": Type.objects.get(code="milk").id, "day": "2025-03-30"}
    slip = {"source": "00417", "quantity": "5"}
    page = olive.send(filled(olive.get("/ops/records/sheet/", data=query), blanks=[slip] * 3))
    assert books() == milk(1, "5")
    olive.send(ticked(page)), olive.send(ticked(page))
    assert books() == milk(3, "15")
    anew = olive.send(filled(olive.get("/ops/records/sheet/", data=query), blanks=[slip]))
    assert "has an entry already" in anew.text and books() == milk(3, "15")


def test_a_day_from_before_the_round_was_made_but_not_one_to_come(olive, amina):
    round = give_round(amina, window=MORNING)
    olive.send(filled(olive.get(address(round, 30)), {"00417": "1"}))
    assert Record.objects.get().collected_at == at("06:00", 30)
    assert "still to come" in olive.get(address(round, -2)).text


def test_a_round_edited_while_its_sheet_is_open_loses_no_row(olive, amina, brian):
    form = filled(olive.get(address(give_round(amina), 0)), {"00417": "1", "00418": "2x"})
    give_round(brian, ["417"])
    page = olive.send(form)
    olive.send(filled(page, {"00418": "2"}))
    assert books(collector=amina.user) == milk(2, "3")


def test_a_slip_number_in_use_is_held(sheet, olive):
    stops = {code: {"quantity": "1", "reference": "A1"} for code in ("00417", "00418")}
    assert "Under review" in olive.send(filled(olive.get(sheet), stops), follow=True).text
    assert books() == milk(1, "1") and Dispute.objects.get().kind == "reference"


def test_500_rows_with_the_types_own_fields(olive, amina):
    give_fields("milk", FAT, GRADE, CAN)
    codes = [f"c{n}" for n in range(500)]
    Source.objects.bulk_create(Source(code=code, name=code) for code in codes)
    cells = {"quantity": "2", "x_fat": "3,9", "x_grade": "A", "x_can": "c" * 200, "note": "n" * 300}
    stops = {code: cells | {"reference": code} for code in codes}
    assert olive.send(filled(olive.get(address(give_round(amina, codes), 0)), stops)).status_code == 303
    assert books() == milk(500, "1000") and Record.objects.first().extra["fat"] == "3.9"
    assert timezone.localdate(Record.objects.first().collected_at) == timezone.localdate()


def test_a_site_with_no_rounds_is_not_asked_for_one(olive):
    assert 'name="round"' not in olive.get("/ops/records/sheet/").text


def test_the_longest_sheet_is_under_500_kb(olive, amina):
    give_fields("milk", FAT, GRADE, CAN)
    farms(500)
    round = give_round(amina, [(f"F{n:03}", "12.5") for n in range(500)])
    assert len(olive.get(address(round, 0)).content) < 500_000


def test_a_row_at_a_shared_source_is_flagged_once_with_its_collectors_late_entry(sheet, olive, amina, brian):
    Source.objects.update(shared=True)
    olive.send(filled(olive.get(sheet), {"00417": "7.5"}))
    from_phone(brian, quantity="7.5")
    assert not flag_lookalikes().exists()
    for quantity in ("3", "7.5", "7.5"):
        from_phone(amina, quantity=quantity)
    flag_lookalikes()
    from_phone(amina, quantity="7.5")
    lookalikes.close_shared(now=timezone.now())
    flag = flag_lookalikes().get()
    assert (flag.is_open, flag.collector, flag.quantity) == (True, amina.user, 7500)
    olive.decide(flag, "void-twin")
    assert not flag_lookalikes().open().exists() and books() == milk(5, "33")


def test_a_row_of_0_doubles_nothing_and_is_flagged_once_it_has_an_amount(sheet, olive, amina):
    olive.send(filled(olive.get(sheet), {"00417": {"quantity": "0", "note": "Away"}}))
    from_phone(amina, quantity="7.5")
    assert not flag_lookalikes().exists() and books() == milk(2, "7.5")
    olive.send(olive.correction(Record.objects.get(quantity=0), quantity="8"))
    assert flag_lookalikes().open().count() == 1
