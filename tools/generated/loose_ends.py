"""What any site has a few of, made by the product's own rules: amendments, phones, photos and an import."""

import io
import tempfile
from datetime import datetime, timedelta

from django.core.management import call_command
from PIL import Image

from accounts.models import User
from records.guard.tokens import Arrival
from records.history import feed
from records.history.events import Act
from records.ledger import amendments
from records.ledger.amendments import Action
from records.models import Channel, Phone, Record
from records.photos import album
from records.values import keys, quantities

AMENDED = 20
IMPORTED = 100


def add(collectors: list[User], operator: User, now: datetime) -> None:
    _amend(operator, now)
    Phone.objects.bulk_create(Phone(user=each, name="a" * 32, last_contact=now) for each in collectors)
    record, picture = Record.objects.latest("collected_at"), io.BytesIO()
    Image.effect_noise((800, 600), 20).save(picture, "JPEG")
    album.add(record, picture.getvalue(), Act(record.collector, now))
    _import(collectors[0])
    while feed.number():
        pass


def _amend(operator: User, now: datetime) -> None:
    """Of five weeks ago, so that the next handovers and the open period have adjustments."""
    then = Record.objects.filter(collected_at__gte=now - timedelta(weeks=5)).order_by("collected_at")
    for n, record in enumerate(then[:AMENDED]):
        amendments.act_on(
            Arrival(user=operator, key=keys.new(), now=now, channel=Channel.CONSOLE),
            Action.CORRECT if n % 2 else Action.VOID,
            {record.id: record.version},
            reason="Generated amendment",
            edits={"quantity": quantities.plain(record.quantity + 1000)} if n % 2 else {},
        )


def _import(collector: User) -> None:
    """From before the site's first day."""
    day = Record.objects.earliest("collected_at").collected_at.date() - timedelta(days=2)
    with tempfile.NamedTemporaryFile("w", suffix=".csv") as file:
        file.write("collector,type,source,quantity,date\n")
        file.writelines(f"{collector.username},milk,{n + 1},{n + 5},{day}\n" for n in range(IMPORTED))
        file.flush()
        call_command("import_records", file.name, stdout=io.StringIO(), stderr=io.StringIO())
