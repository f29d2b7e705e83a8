"""Prometheus metrics, for an operator's API key."""

from collections.abc import Iterator

from django.db.models import Count
from django.http import HttpResponse
from django.utils import timezone
from prometheus_client import CONTENT_TYPE_LATEST, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.registry import Collector

from accounts.access import Request
from records.api import requests
from records.models import Attempt, Dispute, Endpoint
from records.outbox import deliveries
from records.site import counters


class _Site(Collector):
    def collect(self) -> Iterator[Metric]:
        now, counts = timezone.now(), counters.counts()
        outcomes = CounterMetricFamily(
            "counterfoil_outcomes", "Arrivals, by what they were answered.", labels=["outcome"]
        )
        outcomes.add_metric(["recorded"], counts.get("record.created", 0))
        for answer in Attempt.Answer.values:
            outcomes.add_metric([answer], counts.get(f"attempt.{answer}", 0))

        disputes = GaugeMetricFamily(
            "counterfoil_open_disputes", "Disputes waiting for a person.", labels=["kind"]
        )
        open_now = dict(Dispute.objects.open().values_list("kind").annotate(n=Count("*")))
        for kind in Dispute.Kind.values:
            disputes.add_metric([kind], open_now.get(kind, 0))

        age = GaugeMetricFamily(
            "counterfoil_outbox_age_seconds", "Of the oldest undelivered event.", labels=["endpoint"]
        )
        failures = GaugeMetricFamily(
            "counterfoil_outbox_failed", "Deliveries given up on.", labels=["endpoint"]
        )
        for endpoint in Endpoint.objects.all():
            _, oldest, failed = deliveries.backlog(endpoint)
            age.add_metric([str(endpoint.id)], (now - (oldest or now)).total_seconds())
            failures.add_metric([str(endpoint.id)], failed)

        seen = counters.worker_seen()
        yield from (outcomes, disputes, age, failures)
        yield GaugeMetricFamily(
            "counterfoil_worker_seen_seconds", "When, as Unix time.", seen.timestamp() if seen else 0
        )


def _metrics(request: Request) -> HttpResponse:
    requests.require_operator(request)
    return HttpResponse(generate_latest(_Site()), CONTENT_TYPE_LATEST)


view = requests.endpoint(GET=_metrics)
