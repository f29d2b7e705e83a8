"""Where a line of Totals leads: to the next grouping, and to its records."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from django.urls import reverse

from ops_console.drill_filters import NO_ROUND
from ops_console.report_filters import Totals
from records.reports.months import Month
from records.reports.total_lines import Line
from records.values.fields import OWN

_NEXT = {"month": "day", "collector": "day", "day": "collector"}  # The rest lead to their sources.
_LAYOUT = ("by", "sort", "nothing", "last")


@dataclass(frozen=True)
class Links:
    deeper: str
    records: str


def of(line: Line, filter: Totals) -> Links:
    by, chosen = filter.grouped_by, filter.form.cleaned_data
    kept = {name: text for name, text in filter.data.items() if text and name in filter.filters}
    query = kept | {name: chosen[name] for name in ("since", "until")} | _only(line.group, by, chosen)
    if line.type:
        query["type"] = line.type.code
    records = {name: value for name, value in query.items() if name not in _LAYOUT}
    if by == "source":
        period = {name: query[name] for name in ("since", "until")}
        deeper = _address("ops-statement", period, line.group.id)
    elif by.startswith(OWN) and not line.type:  # A choice's filter needs a type.
        deeper = ""
    else:
        following = _NEXT.get(by, "")
        one_day = query["since"] == query["until"]
        if (following == "collector" and "collector" in query) or (following == "day" and one_day):
            following = ""
        deeper = _address("ops-totals", query | {"by": following})
    return Links(deeper, _address("ops-records", records))


def _only(group: Any, by: str, chosen: dict[str, Any]) -> dict[str, Any]:
    """The filters that keep this group's records."""
    match by:
        case "source":
            return {"from_source": group.id}
        case "area":
            return {"area": group} if group else {"no_area": 1}
        case "collector":
            return {"collector": group.username}
        case "round":
            return {"round": group.id if group else NO_ROUND}
        case "day":
            return {"since": group, "until": group}
        case "month":
            return {"since": max(group, chosen["since"]), "until": min(Month(group).last, chosen["until"])}
    return {by: group} if group else {"without": by}


def _address(route: str, query: dict[str, Any], *args: int) -> str:
    return f"{reverse(route, args=args)}?{urlencode({name: value for name, value in query.items() if value})}"
