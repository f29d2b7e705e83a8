"""The map of the records list, on a site with places."""

from typing import Any
from urllib.parse import urlencode

from django.db.models import QuerySet
from django.http import HttpRequest

from ops_console.maps import overview
from records.db import transactions
from records.models import Record
from records.reports import maps


def of_list(request: HttpRequest, records: QuerySet[Record]) -> dict[str, Any]:
    with transactions.snapshot():
        spread = maps.spread(records, with_strays="strays" in request.GET)
    # Every mark repeats this, so it leaves out the filters that are empty.
    dropped = ("within", "strays", "after", "before")
    kept = [(name, text) for name, text in request.GET.items() if text and name not in dropped]
    return {"spread": spread, "map": overview(spread), "zoom": f"?{urlencode([*kept, ('within', '')])}"}
