"""Fill an empty site with generated people, sources and history, and print how to sign in as JSON.

    python -m tools.seed COLLECTORS SOURCES RECORDS [--in-full]

History runs back from today at 1,000 records a day, so a larger site is an older one. Its records are plain,
unless it is in full: then the site has places, rounds, handovers and closed periods, each collector makes 25
records a day, and `verify` passes.
"""

# ruff: noqa: E402 (Django must be set up before its models are imported.)
import json
import sys

import django

django.setup()

from django.test import Client
from django.utils import timezone

from accounts import api_keys
from accounts.models import User
from records.catalog import edits, search
from records.history.events import Act
from records.management.base import migrate
from records.models import Source
from records.site import credentials
from tools.generated import district, loose_ends, months, plain


def main(collectors: int, sources: int, records: int, *, in_full: bool) -> None:
    migrate()
    act = Act(None, timezone.now())
    edits.save_type(None, {"code": "milk", "name": "Milk", "unit": "L", "decimals": "2"}, act=act)
    Source.objects.bulk_create(
        search.index(district.source(n) if in_full else Source(code=str(n + 1), name=f"Generated farm {n}"))
        for n in range(sources)
    )
    users = [User.objects.create(username=f"collector{n}") for n in range(collectors)]
    users.append(User.objects.create(username="admin", role="admin"))
    if in_full:
        months.fill(records - loose_ends.IMPORTED, users[:-1], users[-1], act.now)
        loose_ends.add(users[:-1], users[-1], act.now)
    elif records:
        plain.fill(records, users[:-1], users[-1], act.now)
    people = []
    for user in users:
        client, secret = Client(), api_keys.new_secret()
        client.force_login(user, "django.contrib.auth.backends.ModelBackend")
        credentials.add_key({"user": user.id, "name": "Generated"}, secret=secret, act=act)
        cookies = f"sessionid={client.cookies['sessionid'].value}; signed_in_as={user.uuid}; signed_in_here=1"
        people.append({"id": user.id, "uuid": str(user.uuid), "cookies": cookies, "api_key": secret})
    json.dump(people, sys.stdout)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:4]), in_full="--in-full" in sys.argv)
