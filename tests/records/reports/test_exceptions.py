"""Exceptions: what it finds, and the honest work that it leaves alone."""

from datetime import UTC, date, datetime, timedelta

from django.utils import timezone

from records.models import Dispute, Record, Source, Type
from records.reports.exceptions import review
from records.values import times
from tests.helpers import entry, imported, milliseconds
from tests.pictures import picture, put
from tests.rounds import give_round

BEFORE = datetime(2025, 1, 1, 9, tzinfo=UTC)
CODES = ["00417", "00418", "417"]


def found(reason, first=None, last=None, **later):
    """The words for each record, by its id. The days are yesterday and today, unless given."""
    today = timezone.localdate()
    days = first or today - timedelta(days=1), last or today
    every = review.find(*days, now=timezone.now() + timedelta(**later))
    return {each.row.id: each.words for each in every if each.reason == reason}


def in_march(reason):
    return found(reason, date(2025, 3, 1), date(2025, 3, 31))


def typed(**ago):
    return times.editable(timezone.now() - timedelta(**ago))


def as_paper(record, operator):
    Record.objects.filter(id=record.id).update(entered_by=operator.user)


def test_outside_the_range_but_not_nothing_today_or_void_or_imported(amina, olive, ada):
    Type.objects.filter(code="milk").update(low=10_000, high=40_000)
    small, large, void, *_ = (amina.record(quantity=n) for n in ("9", "41", "99", "0", "10", "40"))
    olive.send(olive.selection("void", void))
    assert found("range") == {
        small.id: "Less than the type's range, which starts at 10\xa0L.",
        large.id: "More than the type's range, which ends at 40\xa0L.",
    }
    assert imported(ada).records.count() == 2
    assert found("range", date(2014, 3, 1), date(2014, 4, 30)) == {}


def test_a_stops_sum_is_held_against_its_usual_amount_where_it_is_owed(amina):
    def pay(day, amount, clock="07:00"):
        return amina.record(type="cash", quantity=amount, collected_at=f"2025-03-{day}T{clock}")

    give_round(amina, [("00417", "50")], type="cash", window=(360, 600), now=BEFORE)
    short, out_of_hours = pay(10, "30"), pay(11, "60", "18:00")
    pay(12, "50"), pay(13, "30"), pay(13, "20", "15:00"), pay(14, "0")
    assert in_march("amount") == {}
    Type.objects.filter(code="cash").update(handover="owed")
    assert in_march("amount") == {
        short.id: "30\xa0KES, where the stop's usual amount is 50\xa0KES.",
        out_of_hours.id: "60\xa0KES, where the stop's usual amount is 50\xa0KES.",
    }


def test_a_fee_paid_on_both_sides_of_midnight_is_one_sum(amina):
    Type.objects.filter(code="cash").update(handover="owed")
    give_round(amina, [("00417", "50")], type="cash", window=(1200, 1560), now=BEFORE)
    for amount, when in [("30", "2025-02-28T23:00"), ("20", "2025-03-01T01:00")]:
        amina.record(type="cash", quantity=amount, collected_at=when)
    assert in_march("amount") == {}


def test_a_backdated_record_is_found_on_the_day_it_was_saved_and_on_its_date(amina, olive):
    back = amina.record(collected_at=typed(days=47))
    amina.record(collected_at=typed(days=6))
    as_paper(amina.record(collected_at=typed(days=47)), olive)
    olive.send(olive.correction(amina.record(), collected_at=typed(days=47)))
    olive.send(olive.correction(back, quantity="3"))
    words = {back.id: f"Dated 47 days before it was saved, on {times.day(back.received_at)}."}
    day = timezone.localdate(back.collected_at)
    assert found("backdated") == found("backdated", day, day) == words
    assert found("backdated", day + timedelta(days=1), day + timedelta(days=40)) == {}


def test_a_phone_that_was_silent_for_weeks_is_not_backdating(amina):
    amina.sync(
        entry(saved_at=milliseconds(days=-20) | 1),
        entry({"collected_at": typed(days=19)}, saved_at=milliseconds(days=-19)),
        entry({"collected_at": typed(days=47), "quantity": "3"}),
    )
    assert Record.objects.count() == 3
    [(id, words)] = found("backdated").items()
    assert Record.objects.get(id=id).quantity == 3000
    assert words.startswith("Dated by hand 47 days before the phone sent it")


def test_the_time_that_an_entry_was_held_is_not_held_against_it(amina, olive):
    amina.sync(entry({"collected_at": typed(days=1)}, clock_went_back=True))
    olive.decide(Dispute.objects.get(), "record")
    assert Record.objects.update(received_at=timezone.now() + timedelta(days=20)) == 1
    assert found("backdated") == {}


def test_far_allows_for_a_poor_fix(amina):
    Source.objects.filter(code="00417").update(latitude=-1, longitude=36)
    fixes = [("00417", -1.02, 10), ("00417", -1.02, 1500), ("00417", -1.004, None), ("417", -5, 10)]
    for source, latitude, accuracy in fixes:
        location = {"latitude": latitude, "longitude": 36, "accuracy": accuracy}
        amina.sync(entry({"source": source}, location=location))
    far = Record.objects.get(latitude=-1.02, accuracy=10)
    assert found("far") == {far.id: "Saved 2.2 km from where it is said to have been collected."}


def test_off_the_rounds_is_only_for_a_collector_who_has_one_of_that_type(amina, brian):
    def visit(who, source, day="03-10", **more):
        return who.record(source=source, collected_at=f"2025-{day}T20:00", **more)

    give_round(amina, ["00417"], window=(300, 600), weekdays="2", now=BEFORE)
    give_round(brian, ["00418"], "Gold", type="gold", now=BEFORE).loans.create(
        day=date(2025, 3, 20), collector=amina.user
    )
    off = [visit(amina, "417"), visit(amina, "00418")]
    visit(amina, "00417"), visit(amina, "417", type="cash", quantity="5"), visit(amina, "417", quantity="0")
    visit(brian, "417"), visit(amina, "00418", "03-20")
    assert set(in_march("off-round")) == {record.id for record in off}


def hurried(who, *contents, apart=2000, **more):
    start = milliseconds(hours=-3) | 1
    who.sync(*(entry(content, saved_at=start + n * apart, **more) for n, content in enumerate(contents)))


def test_too_soon_goes_by_the_phones_clock_and_not_by_arrival(amina, brian):
    visits = [{"source": CODES[n % 3]} for n in range(30)]
    hurried(amina, *visits), hurried(brian, *visits, apart=16_000)
    soon = found("too-soon")
    assert set(soon.values()) == {"2 s after the collector's last visit, which was to someone else."}
    assert len(soon) == Record.objects.filter(id__in=soon, collector=amina.user).count() == 29


def test_too_soon_leaves_alone_what_is_quick_by_nature(cast):
    Source.objects.create(code="gate", name="Gate", shared=True)
    hurried(cast.amina, {}, {"type": "cash", "quantity": "5"}, {"source": "417", "quantity": "0"})
    hurried(cast.brian, {}, {"source": "gate"})
    hurried(cast.oscar, *({"source": code, "collected_at": typed(hours=2)} for code in CODES))
    hurried(cast.ada, *({"source": code} for code in CODES), clock_went_back=True)
    for held in Dispute.objects.all():
        cast.olive.decide(held, "record")
    for code in CODES:
        as_paper(cast.olive.record(source=code), cast.ada)
    assert Record.objects.count() == 14 and found("too-soon") == {}


def test_a_photo_is_used_before_unless_at_the_same_stop_or_on_a_void_record(amina, brian, olive):
    void, first = amina.record(source="00418"), amina.record(collected_at="2025-03-10T07:00")
    same_stop = amina.record(type="cash", quantity="5", collected_at="2025-03-10T07:01")
    for record in (void, first, same_stop):
        put(amina, record, picture())
    olive.send(olive.selection("void", void))
    again = brian.record()
    put(brian, again, picture()), put(amina, amina.record(), picture("red"))
    assert in_march("photo-reused") == {}
    assert found("photo-reused") == {again.id: f"The same photo as {first.receipt}, of Mar 10, 2025."}


def test_a_photo_is_overdue_after_three_days(amina, olive):
    amina.record()
    Type.objects.filter(code="milk").update(photo="required", photo_required_at=timezone.now())
    lacking = amina.record()
    put(amina, amina.record(), picture()), amina.record(quantity="0"), as_paper(amina.record(), olive)
    amina.sync(entry({"type": "gold"}, photo=True))
    promised = Record.objects.get(photo_taken=True)
    assert found("photo-overdue", days=2) == {}
    words = "Its photo has not come, 4 days after it arrived."
    assert found("photo-overdue", days=4) == {lacking.id: words, promised.id: words}


def test_typed_times_are_too_soon_when_one_minute_cannot_hold_them(cast):
    codes = [Source.objects.create(code=f"S{n}", name="Stall").code for n in range(5)]
    minute = typed(hours=2)
    hurried(cast.amina, *({"source": code, "collected_at": minute} for code in codes))
    hurried(cast.brian, *({"source": code, "collected_at": minute} for code in [*codes[:4], codes[0]]))
    spread = ({"source": code, "collected_at": typed(hours=2, minutes=2 * n)} for n, code in enumerate(codes))
    hurried(cast.oscar, *spread, apart=120_000)
    for code in codes:
        as_paper(cast.olive.record(source=code, collected_at=minute), cast.ada)
    hers = Record.objects.filter(collector=cast.amina.user).values_list("id", flat=True)
    assert Record.objects.count() == 20
    assert found("too-soon") == dict.fromkeys(
        hers, "One of 5 visits that the collector dated the same minute."
    )


def test_typed_times_that_are_spread_out_are_too_soon_when_saved_at_one_sitting(cast):
    codes = [Source.objects.create(code=f"S{n}", name="Stall").code for n in range(5)]
    spread = [{"source": code, "collected_at": typed(hours=4, minutes=9 * n)} for n, code in enumerate(codes)]
    hurried(cast.amina, *spread, apart=40_000)
    hurried(cast.brian, *spread, apart=60_000)
    hurried(cast.oscar, *spread[:4])
    hurried(cast.ada, *spread, clock_went_back=True)
    for held in Dispute.objects.all():
        cast.olive.decide(held, "record")
    hers = Record.objects.filter(collector=cast.amina.user).order_by("saved_at")
    began = times.moment(hers[0].saved_at)
    assert Record.objects.count() == 19
    assert found("too-soon") == {
        record.id: f"One of 5 visits dated by hand and saved one after another, from {began}."
        for record in hers
    }


def test_when_a_phone_saved_an_entry_is_kept_only_beside_a_typed_time(amina, olive):
    saved = milliseconds(days=-19)
    amina.record(collected_at=typed(hours=1))
    amina.sync(entry(), entry({"collected_at": typed(days=20), "quantity": "3"}, saved_at=saved))
    amina.sync(entry({"collected_at": typed(days=20), "source": "nobody"}, saved_at=saved))
    olive.decide(Dispute.objects.get(kind="invalid"), "record", source="417")
    kept = Record.objects.exclude(saved_at=None).values_list("saved_at", flat=True)
    assert Record.objects.count() == 4 and [round(each.timestamp() * 1000) for each in kept] == [saved] * 2
    assert found("backdated") == {}  # The phone was silent, and no entry that its clock dated says so.
