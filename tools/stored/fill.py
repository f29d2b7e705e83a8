"""Fill an empty site with a little of all that it can store, and print how to find some of it as JSON."""
# Django must be set up before its models are imported.
# ruff: noqa: E402

import io
import json
import sys
from datetime import timedelta
from pathlib import Path

import django

django.setup()

from django.core.management import call_command
from django.db import transaction
from django.utils import timezone
from PIL import Image

from accounts.models import User
from records.guard.answers import Answer, Refusal
from records.guard.tokens import Arrival
from records.history import feed
from records.history.events import Act
from records.imports import columns, files
from records.imports.history import previews, rows, runs
from records.jobs import jobs
from records.ledger import amendments, decisions, handover_sheets, handovers, submissions
from records.models import Channel, Dispute, Preference, Record, Round, Source, Type
from records.outbox import deliveries
from records.photos import album
from records.rounds import editions
from records.site import preferences, source_links
from records.values import keys
from records.values.content import Content
from records.values.places import Place

SOURCES = """code,name,area,phone,account,latitude,longitude
00417,Mary Kamau,Limuru,+254700000001,GENERATED-1,-1.1,36.64
00418,José Njoroge,Limuru,,GENERATED-2,,
"""
ROUNDS = """round,collector,type,days,from,until,source,usual
Limuru morning,brian,milk,weekdays,05:00,11:00,00417,12
Limuru morning,brian,milk,weekdays,05:00,11:00,00418,
"""
HISTORY = """collector,type,source,quantity,date,fat
brian,milk,00418,5,2025-03-03 07:00,3.5
brian,milk,00418,6,2025-03-04 07:00,
"""
NOT_YET_WRITTEN = (
    "collector,type,source,quantity,date,note\nbrian,milk,00418,8,2025-02-03 07:00,Left to the worker\n"
)
PREFERENCES = {
    "site_name": "Generated Dairy",
    "site_contact": "The office",
    "source_word": "farmer",
    "country": "KE",
}
MILK = {"type": "milk", "source": "00417", "quantity": "7.0", "collected_at": "2025-03-30T09:40"}
EXTRA = {"fat": "4.20", "grade": "A", "can": "K7"}


def command(*arguments: str) -> str:
    call_command(*arguments, stdout=(out := io.StringIO()), stderr=io.StringIO())
    return out.getvalue().strip()


def import_file(name: str, text: str) -> None:
    Path(f"{name}.csv").write_text(text, "utf-8")
    command(f"import_{name}", f"{name}.csv")


def person(username: str) -> User:
    return User.objects.get(username=username)


def arrival(username: str, key: str = "", channel: Channel = Channel.CONSOLE) -> Arrival:
    return Arrival(user=person(username), key=key or keys.new(), now=timezone.now(), channel=channel)


def done(answer: Answer) -> None:
    if isinstance(answer, Refusal):
        raise answer


def collect(key: str, place: Place | None = None, **changes: str) -> Record:
    done(submissions.submit(arrival("amina", key, Channel.API), Content.of(MILK | changes), place=place))
    return Record.objects.get(key=key)


def set_up() -> None:
    command("add_user", "amina", "brian", "--role=collector")
    for username, role in {"olive": "operator", "ada": "admin", "vera": "viewer"}.items():
        command("add_user", username, f"--role={role}")
    chosen = PREFERENCES | {"currency": "KES"}
    Preference.objects.bulk_create(Preference(name=name, value=value) for name, value in chosen.items())
    preferences.load()
    for line in (
        "add_webhook https://hook.example/",
        "add_type milk --name Milk --unit L --decimals 2 --place --photo optional",
        "add_type cash --name Cash --unit KES --decimals 0 --handover owed",
        "add_field milk fat --name Fat --kind number --decimals 2",
        "add_field milk grade --name Grade --kind choice --choices A,B",
        "add_field milk can --name Can --kind text",
        "set_rate milk 45.50 --from 2025-03-01",
        "set_rate milk 48.25 --from 2025-03-01 --when fat>=4",
    ):
        command(*line.split())
    import_file("sources", SOURCES)
    import_file("rounds", ROUNDS)
    with transaction.atomic():
        next_week = (timezone.localdate() + timedelta(days=days) for days in range(1, 8))
        day = next(each for each in next_week if each.weekday() == 0)
        editions.lend(Round.objects.get(), day, person("amina"), Act(person("olive"), timezone.now()))


def collect_and_dispute() -> Record:
    """Returns the record that has every detail."""
    own = {"x_fat": "4.2", "x_grade": "A", "x_can": "K7"}
    detailed = collect("generated-1", Place(-1.1002, 36.6401, 9), **own)
    Image.new("RGB", (64, 48), "teal").save(photo := io.BytesIO(), "JPEG")
    album.add(detailed, photo.getvalue(), Act(detailed.collector, timezone.now()))
    for quantity in ("10", "11", "12"):  # A record, and two conflicts with it.
        collect("generated-2", quantity=quantity, collected_at="2025-03-31T09:00", reference="S-2")
    held = Dispute.objects.earliest("opened_at")
    seen = {record.id: record.version for record in decisions.involved(held).values()}
    done(
        decisions.decide(
            arrival("olive"), held.id, version=held.version, seen=seen, decision="discard", reason="Rang her"
        )
    )
    import_file("records", HISTORY)
    return detailed


def hand_over() -> None:
    """Of the cash, 200 is short, and 50 of that is written off."""
    collect("generated-3", type="cash", quantity="1500")
    amina, (cash, milk) = person("amina"), Type.objects.order_by("code")
    for type, counted, reason in ((milk, "16", "spilt"), (cash, "1300", "Used for fuel")):
        version = handover_sheets.sheet(amina, type).version
        done(handovers.sign(arrival("olive"), amina, type, version=version, counted=counted, reason=reason))
    owed = str(handover_sheets.balance(amina, cash))
    done(handovers.write_off(arrival("olive"), amina, cash, seen=owed, amount="50", reason="Agreed"))


def close_two_periods() -> None:
    """April adjusts March, for a correction and for a late arrival."""
    command("close_period", "--since=2025-03-01", "--through=2025-03-31", "--reason=Generated")
    misread = Record.objects.get(key="generated-2")
    seen, correct = {misread.id: misread.version}, amendments.Action.CORRECT
    done(amendments.act_on(arrival("olive"), correct, seen, reason="Misread", edits={"quantity": "9"}))
    collect("generated-4", quantity="3", collected_at="2025-03-15T08:00")
    collect("generated-5", quantity="20", collected_at="2025-04-02T08:00")
    command("close_period", "--through=2025-04-30", "--reason=Generated")


def leave_a_job() -> None:
    """An import from the console that is decided, and none of it written."""
    jobs.PATIENCE = 0
    layout = rows.layout()
    table, found = columns.choose(layout, files.read(NOT_YET_WRITTEN.encode(), layout.signs, 0, ""), {})
    plan = previews.of(table, found, rows.Options(), now=timezone.now())
    done(runs.submit(arrival("ada"), "february.csv", "0" * 64, lambda: plan, version=plan.version))


def main() -> None:
    set_up()
    detailed = collect_and_dispute()
    hand_over()
    close_two_periods()
    leave_a_job()
    mary = Source.objects.get(code="00417")
    done(source_links.replace(arrival("ada"), mary, seen="0"))
    feed.number()
    deliveries.fan_out(now=timezone.now())
    found = {
        "api_key": command("add_api_key", "amina"),
        "sent": [detailed.key, MILK | {"extra": EXTRA}],
        "its_id": str(detailed.id),
        "photos": {str(detailed.id): [64, 48]},
        "left_to_the_worker": ["Left to the worker"],
        # Who opens it, its address, and some of what it must say.
        "pages": [
            ["", source_links.paths([mary])[0], ["Mary Kamau", "Generated Dairy", "The office", "1,001.00"]],
            ["vera", "/ops/pay/", ["1,293.25", "1,001.00"]],
            ["olive", "/ops/handovers/", ["Used for fuel", "150"]],
            ["olive", f"/ops/records/{detailed.id}/", ["K7", f"/photos/{detailed.id}", "Farmer"]],
            ["ada", "/ops/setup/history/", ["records.csv", "february.csv"]],
        ],
    }
    json.dump(found, sys.stdout)


if __name__ == "__main__":
    main()
