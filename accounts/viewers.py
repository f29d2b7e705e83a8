"""What a viewer may ask for, by route. Whatever is not listed is refused, so a new route starts closed."""

from urllib.parse import urlsplit

from django.http import HttpRequest
from django.urls import is_valid_path

# Their own sign-in, password and language: the only things that they change.
OWN = {"login", "resume", "link", "logout", "password", "language"}

# Reading these stores nothing. A page that is only a form, such as a correction, is left out.
READS = {
    # The console
    "ops",
    "ops-activity",
    "ops-bulk",
    "ops-cards",
    "ops-close",
    "ops-dispute",
    "ops-disputes",
    "ops-exceptions",
    "ops-handover",
    "ops-handovers",
    "ops-next",
    "ops-pay",
    "ops-period",
    "ops-period-adjusted",
    "ops-period-print",
    "ops-phones",
    "ops-record",
    "ops-records",
    "ops-restores",
    "ops-round",
    "ops-round-paper",
    "ops-rounds",
    "ops-sign",
    "ops-statement",
    "ops-today",
    "ops-token",
    "ops-tokens",
    "ops-totals",
    "ops-under-way",
    "ops-writes",
    # Receipts and photos, and the lists of someone who once collected
    "dispute",
    "handovers",
    "home",
    "photo",
    "receipt",
    "records",
    "thumbnail",
    # The API
    "api-dispute",
    "api-events",
    "api-payments",
    "api-periods",
    "api-photo",
    "api-record",
    "api-records",
    "api-sources",
    "api-submission",
    "api-types",
    "metrics",
    # Open to anyone
    "api-openapi",
    "healthz",
    "manifest",
    "offline-day",
    "offline-form",
    "service-worker",
    "source-page",
    "words",
}


def may_ask(request: HttpRequest) -> bool:
    route = route_of(request)
    return route in OWN or (route in READS and request.method in ("GET", "HEAD"))


def may_open(address: str) -> bool:
    """For a link whose address was stored, and so could be any."""
    route = is_valid_path(urlsplit(address).path)
    return bool(route and route.url_name in READS)


def route_of(request: HttpRequest) -> str | None:
    return request.resolver_match.url_name if request.resolver_match else None
