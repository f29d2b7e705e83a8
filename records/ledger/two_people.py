"""Two people stand between a record and the money: one makes it, and another judges it.

Otherwise cash could be recorded, the receipt shown, and the record voided by the same hand.
"""

from dataclasses import replace

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.utils.translation import gettext as _

from accounts.models import Role, User
from records.guard.answers import Invalid
from records.history.events import Act
from records.models import Dispute, Record


class OwnRecord(Invalid):
    """Someone else must do this."""


def refusal(actor: User, *collector_ids: int) -> str:
    """Why this operator may not judge these collectors' records, or nothing. Pages ask before they offer."""
    if actor.id in collector_ids and _has_colleague(actor):
        return _("Nobody changes, approves, decides or signs for their own records. Ask another operator.")
    return ""


def allow(act: Act, *collector_ids: int) -> Act:
    """The act to write history with, or OwnRecord. Call it inside the transaction that makes the change."""
    if not act.actor or act.actor.id not in collector_ids:
        return act
    if why := refusal(act.actor, *collector_ids):
        raise OwnRecord({"": why})
    return replace(act, only_operator=True)


def parties(dispute: Dispute) -> list[int]:
    """The collectors whose records it is about. A look-alike may have two."""
    return [dispute.collector_id, *([dispute.twin.collector_id] if dispute.twin else [])]


def flagged_with(record: Record) -> list[int]:
    """The parties to the open look-alikes that it is in."""
    flags = Dispute.objects.flags_on([record.id]).values_list("state", "collector", "twin__collector")
    return [party for state, *pair in flags.distinct() if state == Dispute.State.OPEN for party in pair]


def _has_colleague(actor: User) -> bool:
    operators = User.objects.filter(role__in=[Role.OPERATOR, Role.ADMIN], is_active=True)
    able = operators.exclude(password="").exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX)
    return able.exclude(id=actor.id).exists()
