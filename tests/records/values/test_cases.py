"""The server's side of tests/cases. tests/js/cases.test.js is the phone's."""

from datetime import date, datetime, timedelta

import pytest
from django.utils import timezone, translation

from accounts.folding import fold
from records.catalog import search
from records.models import Phone, Source, Type
from records.values import keys, kinds, locales, quantities, times
from records.values.fields import FIELDS
from records.values.problems import Unreadable
from records.values.text import tidy
from records.web.words import words
from tests import cases
from tests.helpers import entry

KINDS = {type(field.kind).name: type(field.kind) for field in FIELDS}


@pytest.mark.parametrize(("locale", "quantity", "shown"), cases.read("amounts"))
def test_a_quantity_is_shown_in_the_readers_locale(settings, locale, quantity, shown):
    with read_in(settings, locale):
        assert quantities.shown(quantities.from_plain(quantity)) == shown


@pytest.mark.parametrize(("locale", "day", "shown"), cases.read("days"))
def test_a_day_is_named_in_the_readers_locale(settings, locale, day, shown):
    with read_in(settings, locale):
        assert times.day(date.fromisoformat(day), "MMMd") == shown


def test_the_phones_cases_use_the_formats_that_it_is_sent(settings):
    for locale, formats in cases.read("formats", "locales").items():
        with read_in(settings, locale):
            assert locales.for_phone(locales.current()) == formats


def read_in(settings, locale):
    settings.SITE_LOCALE, language = locale.replace("-", "_"), locale.partition("-")[0]
    return translation.override(language if language in dict(settings.LANGUAGES) else "en")


@pytest.mark.parametrize(("low", "high", "quantity", "plausible"), cases.read("plausible"))
def test_a_quantity_outside_its_types_range_is_asked_about(low, high, quantity, plausible):
    assert Type(low=low, high=high).is_plausible(quantities.from_plain(quantity)) == plausible


@pytest.mark.parametrize(("key", "receipt"), cases.read("receipts"))
def test_a_receipt_follows_from_its_key(key, receipt):
    assert receipt in keys.receipts(key)
    assert (keys.receipt(key) == receipt) == keys.is_token(key)


@pytest.mark.parametrize(("typed", "tidied"), cases.read("tidying"))
def test_text_is_tidied(typed, tidied):
    assert tidy(typed) == tidied


@pytest.mark.parametrize(("zone", "typed", "meant"), cases.read("times"))
def test_a_time_is_read_as_meant_or_refused(settings, zone, typed, meant):
    settings.TIME_ZONE = zone
    assert times.read(typed) == (meant and datetime.fromisoformat(meant))


@pytest.mark.parametrize(("name", "longest", "typed", "differences", "problem"), cases.read("kinds"))
def test_each_kind_says_what_is_wrong_in_the_phones_words(name, longest, typed, differences, problem):
    kind = KINDS[name](longest) if issubclass(KINDS[name], kinds.Line) else KINDS[name]()
    kind.longest = longest
    now, chosen = datetime.fromisoformat("2025-03-30T14:05+03:00"), differences.get("type", {"decimals": 2})
    setting = kinds.Setting(
        now=now,
        blank_time=now,
        type=chosen and Type(**chosen),
        source=Source() if typed == "00417" else None,
        unlisted=differences.get("unlisted", False),
    )
    try:
        said = kind.objection(typed, kind.parse(typed, setting), setting)
    except Unreadable as error:
        said = str(error)
    assert said == (words()[problem[0]] % dict(*problem[1:]) if problem else None)


def test_every_kind_in_the_list_has_cases_and_so_a_checker_on_the_phone():
    assert set(KINDS) == {name for name, *_ in cases.read("kinds")}


@pytest.mark.parametrize(("text", "folded"), cases.read("folding"))
def test_text_is_folded_for_searching(text, folded):
    assert fold(text) == folded


@pytest.mark.parametrize(("typed", "recent", "offered"), cases.read("suggestions")["searches"])
def test_sources_are_offered_in_order(amina, typed, recent, offered):
    Source.objects.all().delete()
    for code, name, area in cases.read("suggestions")["sources"]:
        search.index(Source(code=code, name=name, area=area)).save()
    for minutes, code in enumerate(recent):
        amina.record(source=code, now=timezone.now() - timedelta(minutes=minutes))
    assert [source.code for source in search.suggest(typed, collector=amina.user)] == offered


@pytest.mark.parametrize(("numbers", "runs"), cases.read("batches")["runs"])
def test_numbers_that_arrived_make_runs(amina, numbers, runs):
    amina.sync(*(entry(number=number) for number in numbers))
    assert Phone.objects.get().arrived == runs


def test_the_largest_request_of_a_phone_is_answered_whole(amina):
    most = cases.read("batches")["most"]
    checks = [{"key": keys.new(), "number": 1, "fingerprint": "f" * 64} for _ in range(most["checks"])]
    answer = amina.sync(*(entry() for _ in range(most["entries"])), checks=checks)
    assert len(answer.json()["entries"]) == sum(most.values())
