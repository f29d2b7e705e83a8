"""The worker's side of records/jobs: it finishes whatever a page or a killed command left."""

from datetime import datetime

from records.imports import round_import, source_import
from records.imports.history import runs, voids
from records.jobs import jobs
from records.ledger import bulk_decisions, handovers, merges
from records.outbox import endpoints
from records.pay import closings

KINDS = [
    handovers.FILE,
    closings.WRITE,
    merges.MOVE,
    source_import.WRITE,
    round_import.WRITE,
    bulk_decisions.KIND,
    runs.WRITE,
    voids.VOID,
    endpoints.REMOVE,
    endpoints.RESEND,
]


def carry_on(*, now: datetime) -> bool:
    return jobs.carry_on(KINDS, now=now)
