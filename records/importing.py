"""Import sources from a file: all of it or none."""

import csv
from collections import Counter
from collections.abc import Iterable

from django.db import transaction

from records import catalog
from records.content import storable, tidy
from records.events import Act
from records.models import Source
from records.outcomes import Invalid


@transaction.atomic
def import_sources(lines: Iterable[str], *, act: Act) -> Counter[str]:
    rows = csv.DictReader(lines, restval="")
    if not {"code", "name"} <= set(rows.fieldnames or []):
        raise Invalid({"file": "The first row must name the columns code and name."})
    known = {source.code: source for source in Source.objects.all()}
    seen: set[str] = set()
    counts: Counter[str] = Counter(new=0, changed=0, unchanged=0)
    for row in rows:
        cells = {
            name: storable(tidy(row[name])) for name in ("code", "name", "area", "active") if name in row
        }
        source = known.get(cells["code"]) or Source()
        before = vars(source).copy()
        try:
            if cells["code"] in seen:
                raise Invalid({"code": f"The code {cells['code']} is used twice."})
            if cells.get("active", "").lower() not in ("", "yes", "no"):
                raise Invalid({"active": "active must be yes or no."})
            source.code, source.name, source.area = (
                cells["code"],
                cells["name"],
                cells.get("area", source.area),
            )
            source.active = {"yes": True, "no": False}.get(cells.get("active", "").lower(), source.active)
            catalog.check(catalog.index(source))
        except Invalid as error:
            raise Invalid({"file": f"Row {rows.line_num}: {error}"}) from None
        seen.add(source.code)
        counts["unchanged" if vars(source) == before else "changed" if source.pk else "new"] += 1
        if vars(source) != before:
            source.save()
    if counts["new"] or counts["changed"]:
        summary = f"Imported sources: {counts['new']} new, {counts['changed']} changed"
        catalog.changed("source", summary, act)
    return counts
