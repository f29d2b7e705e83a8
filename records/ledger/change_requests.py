"""A collector asks the office to correct or withdraw a record. Only an operator may do either:
otherwise cash could be skimmed after the receipt was shown."""

from django.db import IntegrityError
from django.utils.translation import gettext as _

from records.guard.answers import Answer, Invalid, Outcome
from records.guard.once import once
from records.guard.tokens import Arrival
from records.ledger import amendments, disputes, readings
from records.models import Dispute, Record
from records.values import fields
from records.values.content import Content, fingerprint


def report(arrival: Arrival, record: Record, *, version: int, wanted: Content | None, reason: str) -> Answer:
    """With nothing `wanted`, the request is to withdraw it."""

    def request() -> Dispute:
        if not wanted:
            return disputes.about(record, Dispute.Kind.REPORTED, cause=reason)
        reading = amendments.read_correction(record, wanted, now=arrival.now)
        if reading.values() == fields.of(record):
            raise Invalid({"": _("Change what is wrong, then send the request.")})
        return disputes.holding(
            reading, Dispute.Kind.REPORTED, cause=reason, record=record, record_version=version
        )

    def effect() -> Outcome:
        readings.require_reason(reason)
        if not record.live:
            raise Invalid({"": _("This record is void already.")})
        dispute, event = disputes.opened(request(), arrival)
        is_new = disputes.Room([dispute]).admit(dispute)
        try:
            for row in (dispute, event) if is_new else ():
                row.save(force_insert=True)
        except IntegrityError:
            raise Invalid({"": _("The office already has a request about this record.")}) from None
        return disputes.outcome_of(dispute)

    sent = {"wanted": wanted and wanted.fingerprint(), "reason": reason}
    return once(arrival, fingerprint("report", str(record.id), sent), effect)
