"""Import the queue of a phone that cannot send. It goes in under the same keys, so twice is once."""

import json
from collections import Counter
from datetime import datetime

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from accounts.models import User
from records.guard.answers import Invalid, Refusal, Repeat
from records.guard.tokens import Arrival
from records.models import Channel
from records.phones import contact, entries
from records.phones.entries import Entry
from records.values.text import storable

MOST_ENTRIES = 5000


def rescue(data: bytes, *, operator: User, now: datetime) -> tuple[User, Counter[str]]:
    """The owner, and how many entries were `held`, `known` already, or `failed`."""
    try:
        file = json.loads(data)
        if file["counterfoil_rescue"] > entries.FORMAT:
            raise Invalid({"file": _("This file is from a newer Counterfoil. Upgrade first.")})
        if len(file["entries"]) > MOST_ENTRIES:
            raise Invalid({"file": _("A rescue file may have at most 5,000 entries.")})
        owner = User.objects.get(uuid=str(file["owner"]))
        found = [Entry.read(each) for each in file["entries"]]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError, ValidationError):
        raise Invalid({"file": _("This is not a Counterfoil rescue file, or it is damaged.")}) from None
    except User.DoesNotExist:
        raise Invalid({"file": _("The file's owner has no account on this site.")}) from None

    arrival = Arrival(user=owner, key="", now=now, channel=Channel.RESCUE, on_behalf_by=operator)
    counts: Counter[str] = Counter()
    arrived = set()
    for start in range(0, len(found), entries.MOST_IN_A_BATCH):
        batch = found[start : start + entries.MOST_IN_A_BATCH]
        for entry, answer in zip(batch, entries.receive(arrival, batch, clock=None), strict=True):
            if isinstance(answer, Refusal):
                counts["failed"] += 1
            else:
                counts["known" if isinstance(answer, Repeat) else "held"] += 1
                arrived.add(entry.number)
    contact.rescued(owner, storable(str(file.get("phone"))), arrived, failed=counts["failed"])
    return owner, counts
