"""What each release stored, in tests/stored. `python -m tools.stored` makes a release's files."""

import gzip
import json
from dataclasses import dataclass
from decimal import Decimal

import pytest

from tests.helpers import rows_of
from tools.site import ROOT, Site

STORED = ROOT / "tests/stored"


@dataclass(frozen=True)
class Release:
    number: str

    def file(self, ending):
        return STORED / f"{self.number}.{ending}"

    def read(self, ending="json"):
        return json.loads(self.file(ending).read_bytes())

    def unpack(self, site):
        site.sqlite.parent.mkdir()
        site.sqlite.write_bytes(gzip.decompress(self.file("sqlite3.gz").read_bytes()))

    def open_in(self, site):
        """On SQLite it is migrated in place. On PostgreSQL this is also the move from one to the other."""
        self.unpack(site)
        if site.database_url:
            Site(site.home).run("backup", "moving")
            site.run("restore", "moving", "--no-input")

    def check_phones_entries_are_in(self, site):
        """Each once, with all that it had. One may be held, if it seems too old or too new for today."""
        rescued, stored = self.read("rescue.json"), self.read()
        arrived = [
            row
            for table in ("records", "disputes")
            for row in rows_of(site.run(f"export_{table}"))
            if row["id"] not in {each["id"] for each in stored[table]}
        ]
        saved = [entry["content"] | {"key": entry["key"]} for entry in rescued["entries"]]
        assert len(saved) > 1 and _figures(arrived) == _figures(saved)
        for entry in rescued["entries"]:
            if place := entry.get("location"):
                there = f"WHERE latitude = {place['latitude']}"
                tables = ("records_record", "records_dispute")
                assert any(site.query(f"SELECT 1 FROM {table} {there}") for table in tables)
        assert self.has_all_photos(site)

    def has_all_photos(self, site):
        """Those of its database, and those of its phone."""
        photos = sum(len(self.read(file).get("photos", {})) for file in ("json", "rescue.json"))
        return site.query("SELECT count(*) FROM records_photo") == [(photos,)]


def _figures(rows):
    return sorted(
        (row["key"], row["source"], Decimal(row["quantity"]), Decimal(row.get("x_fat") or 0)) for row in rows
    )


NUMBERS = sorted(path.name.removesuffix(".sqlite3.gz") for path in STORED.glob("*.sqlite3.gz"))
each_release = pytest.mark.parametrize("release", [Release(number) for number in NUMBERS], ids=NUMBERS)
