"""A period's statements, divided into what a browser can print at once."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from django.db.models import Count

from records.models import Period
from records.reports import pay_exports, pay_statements
from records.reports.pay_exports import Listed
from records.reports.pay_statements import Statement
from records.values import site_language

STATEMENTS = 1000
LINES = 45_000  # A month of 600 sources, each collected twice a day, with room for deductions.
LINES_OF_ONE = 3000  # A longer statement is printed by itself, in parts of this many.


@dataclass
class PrintJob:
    listed: list[Listed] = field(default_factory=list)
    lines: int = 0
    skipped: int | None = None  # For a part of one long statement: how many lines come before it.

    def has_room(self, lines: int) -> bool:
        return self.skipped is None and len(self.listed) < STATEMENTS and self.lines + lines <= LINES

    def statements(self, period: Period) -> Iterator[Statement]:
        payments = pay_exports.in_full(period, self.listed)
        if self.skipped is None:
            yield from pay_statements.of(period, payments)
            return
        [payment] = payments
        ids = pay_statements.line_ids(payment)[self.skipped : self.skipped + self.lines]
        with site_language.spoken():
            part = pay_statements.part(payment, list(ids))
        yield part


def of(period: Period, listed: list[Listed]) -> list[PrintJob]:
    """In the order of the list. Each line is in exactly one."""
    its = period.lines.filter(source=listed[0].source_id) if len(listed) == 1 else period.lines.all()
    counts = dict(its.values_list("source").annotate(lines=Count("*")))
    jobs: list[PrintJob] = []
    for each in listed:
        lines = counts.get(each.source_id, 0)
        if lines > LINES_OF_ONE:
            starts = range(0, lines, LINES_OF_ONE)
            jobs += [PrintJob([each], min(LINES_OF_ONE, lines - start), start) for start in starts]
            continue
        if not (jobs and jobs[-1].has_room(lines)):
            jobs.append(PrintJob())
        jobs[-1].listed.append(each)
        jobs[-1].lines += lines
    return jobs
