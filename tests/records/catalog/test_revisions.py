"""The database numbers changes to sources, however they are written."""

import threading

import pytest
from django.db import connection, transaction

from records.catalog import revision
from records.models import Source


def highest():
    return Source.objects.latest("revision").revision


def after(number):
    return list(
        Source.objects.filter(revision__gt=number).order_by("revision").values_list("code", flat=True)
    )


def upsert(*rows):
    sources = [Source(code=code, name=name) for code, name in rows]
    Source.objects.bulk_create(sources, update_conflicts=True, unique_fields=["code"], update_fields=["name"])


def test_every_way_of_writing_a_source_numbers_it_and_changes_the_version(cast):
    hill = Source.objects.get(code="417")
    for write, codes in [
        (lambda: Source.objects.create(code="a", name="A"), ["a"]),
        (lambda: upsert(("a", "Other"), ("00417", "Mary Kamau"), ("b", "B")), ["a", "b"]),
        (lambda: Source.objects.filter(code="a").update(active=False), ["a"]),
        (lambda: Source.objects.filter(code="a").update(merged_into=hill), ["a"]),
        (lambda: Source.objects.filter(code="b").update(shared=True, name="B"), []),
    ]:
        number, version = highest(), revision.current()
        write()
        assert (after(number), revision.current() != version) == (codes, bool(codes))


def test_saving_a_row_that_was_loaded_earlier_never_lowers_its_number(cast):
    stale = Source.objects.get(code="417")
    for name in ("Other", stale.name):
        Source.objects.filter(code="417").update(name=name)
    number = highest()
    stale.save()
    assert after(number) == ["417"]


@pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite has one writer at a time.")
def test_a_change_cannot_overtake_one_that_commits_late(cast):
    def rename():
        Source.objects.filter(code="00418").update(name="Second")
        connection.close()

    number, rival = highest(), threading.Thread(target=rename)
    with transaction.atomic():
        Source.objects.filter(code="417").update(name="First")
        rival.start()
        rival.join(0.3)
        assert after(number) == ["417"]
    rival.join()
    assert after(number) == ["417", "00418"]
