"""What the records list has on a site with places: its map, and its GeoJSON."""

import tempfile
from contextlib import ExitStack, closing
from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.utils import timezone

from ops_console import downloads
from ops_console.maps import overview
from records.db import transactions
from records.models import Record
from records.reports import maps
from records.sheets import geojson
from records.sheets.writer import Export
from records.web import share


def of_list(request: HttpRequest, records: QuerySet[Record]) -> dict[str, Any]:
    with transactions.snapshot():
        spread = maps.spread(records, with_strays="strays" in request.GET)
    # Every mark repeats this, so it leaves out the filters that are empty.
    dropped = ("within", "strays", "after", "before")
    kept = [(name, text) for name, text in request.GET.items() if text and name not in dropped]
    return {"spread": spread, "map": overview(spread), "zoom": f"?{urlencode([*kept, ('within', '')])}"}


@share.heavy
def geojson_file(request: HttpRequest, export: Export) -> HttpResponseBase:
    with ExitStack() as unless_sent, closing(share.watched(request, export.rows)) as rows:
        file = unless_sent.enter_context(tempfile.TemporaryFile())
        file.writelines(text.encode() for text in geojson.features(replace(export, rows=rows)))
        unless_sent.pop_all()
    name = f"{export.name}-{timezone.localdate()}.geojson"
    return downloads.attachment(request, file, name, "application/geo+json", compress=True)
