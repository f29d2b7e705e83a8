"""Generated weeks of milk and cash collections, sent through the real guard."""

import random
import secrets
from datetime import date, datetime, timedelta

from django.db import connection
from django.utils import timezone

from accounts.models import Role, User
from records.catalog import edits, search
from records.guard import tokens
from records.history import feed
from records.history.events import Act
from records.ledger import decisions, handover_sheets, handovers, submissions
from records.models import Channel, Dispute, Record, Round, Source, Type
from records.phones import contact
from records.reports import outstanding
from records.rounds import doubles
from records.site import demo_details, demo_pay, demo_rounds
from records.values import keys, quantities, times
from records.values.content import Content
from records.values.places import Place

STAFF = [
    ("amina", "Amina Wanjiru", Role.COLLECTOR),
    ("otieno", "Grace Otieno", Role.OPERATOR),
    ("admin", "Daniel Mwangi", Role.ADMIN),
]
OTHER_COLLECTORS = [("brian", "Brian Kiptoo"), ("faith", "Faith Njeri"), ("joseph", "Joseph Mutua")]
AREAS = ["Githunguri", "Limuru", "Ngewa", "Ikinu"]
GIVEN_NAMES = "Mary Peter Esther John Lucy Samuel Agnes David Naomi Paul Ruth Simon".split()
FAMILY_NAMES = "Kamau Wambui Njoroge Muthoni Kariuki Chebet Gitau Nyambura Maina Wairimu Kimani".split()
NOTES = ["Evening milk included", "Left with a neighbour", "Gate was locked, came back", "New churn"]
DEVICES = ["Android 11; TECNO KF6", "Android 12; SM-A035F", "Android 10; itel W5006", "Android 13; Nokia C12"]
SHORTAGES = {"milk": (500, "Spilt on the road"), "cash": (200_000, "Used for fuel")}
FARMS_PER_ROUND = 10
FORGOTTEN = "00418"  # A farm that has been missed for some days.


def prepare(*, now: datetime) -> list[tuple[User, str]]:
    """Generate the days that are missing up to now, and give each role a new password."""
    connection.cursor().execute("PRAGMA synchronous=OFF")  # Only this connection, and only generated data.
    first, new = demo_pay.first_day(now), not User.objects.exists()
    began = times.start_of(first)
    if new:
        _furnish(began)

    if not Type.objects.get(code="milk").fields:
        demo_details.furnish(AREAS, began)
    if not Round.objects.exists():
        demo_rounds.furnish(AREAS, began)
    if new:
        demo_pay.furnish(first, began)
    last = Record.objects.order_by("-received_at").values_list("received_at", flat=True).first()
    today = timezone.localdate(now)
    for days_ago in range((today - first).days, -1, -1):
        day = today - timedelta(days=days_ago)
        if not last or day > timezone.localdate(last):
            _day(day, now)
            _office(day, now)
    if new:
        demo_pay.close_two_periods(first, now)
    demo_details.add_photos()
    _phones(now)
    sign_ins = [(User.objects.get(username=username), secrets.token_hex(5)) for username, _, _ in STAFF]
    for user, password in sign_ins:
        user.set_password(password)
        user.save()
    return sign_ins


def _furnish(now: datetime) -> None:
    for username, name, role in [*STAFF, *((*who, Role.COLLECTOR) for who in OTHER_COLLECTORS)]:
        User.objects.create(username=username, name=name, role=role, password="!")
    edits.save_type(
        None,
        {"code": "milk", "name": "Milk", "unit": "L", "decimals": "1", "high": "200"},
        act=Act(None, now),
    )
    edits.save_type(
        None, {"code": "cash", "name": "Cash", "unit": "KES", "decimals": "0"}, act=Act(None, now)
    )
    for n in range(len(AREAS) * FARMS_PER_ROUND):
        name = f"{GIVEN_NAMES[n % len(GIVEN_NAMES)]} {FAMILY_NAMES[n % len(FAMILY_NAMES)]}"
        search.index(Source(code=f"{401 + n:05}", name=name, area=AREAS[n // FARMS_PER_ROUND])).save()


def _day(day: date, now: datetime) -> None:
    luck = random.Random(day.toordinal())
    collectors = User.objects.filter(role=Role.COLLECTOR).order_by("id")
    for collector, area, device in zip(collectors, AREAS, DEVICES, strict=False):
        at = times.start_of(day) + timedelta(hours=6, minutes=luck.randrange(40))
        farms = list(Source.objects.filter(area=area).order_by("code"))
        if day == timezone.localdate(now) and collector == collectors[0]:
            farms = farms[:4]  # The rest are left for the visitor.
        for source in farms:
            at += timedelta(seconds=luck.randrange(400, 1200))
            forgotten = source.code == FORGOTTEN and (timezone.localdate(now) - day).days < 5
            if at > now - timedelta(minutes=5) or forgotten or luck.random() < 0.03:
                continue
            if luck.random() < (0.3 if day.weekday() == 6 else 0.05):
                nothing = {"quantity": "0", "note": luck.choice(demo_rounds.REASONS)}
                _send(
                    collector, Content.of({"type": "milk", "source": source.code} | nothing), at, device, luck
                )
                continue
            litres = round(demo_rounds.usual_litres(source) * luck.uniform(0.85, 1.15) * 2) / 2
            note = luck.choice(NOTES) if luck.random() < 0.05 else ""
            milk = Content.of({"type": "milk", "source": source.code, "quantity": str(litres), "note": note})
            milk = milk.but(x_fat=demo_details.fat(source, luck))
            _send(collector, milk, at, device, luck, demo_details.place(source, luck))
            if luck.random() < 0.15:
                slip = f"R{day:%j}{source.id:02}"
                cash = Content.of(
                    {
                        "type": "cash",
                        "source": source.code,
                        "quantity": str(50 * luck.randrange(4, 60)),
                        "reference": slip,
                    }
                )
                _send(collector, cash, at + timedelta(minutes=1), device, luck)


def _send(
    collector: User,
    content: Content,
    at: datetime,
    device: str,
    luck: random.Random,
    place: Place | None = None,
) -> None:
    """Send one collection, with the mishaps of a bad network and a hurried thumb."""

    def arrive(key: str, content: Content, seconds_later: int) -> None:
        now, agent = at + timedelta(seconds=seconds_later), f"Generated ({device})"
        arrival = tokens.Arrival(user=collector, key=key, now=now, channel=Channel.FORM, device=agent)
        submissions.submit(arrival, content, place=place)

    key = tokens.mint(user=collector, now=at - timedelta(seconds=40)).key
    arrive(key, content, 0)
    for retry in range(luck.choices([0, 1, 2, 3], [82, 12, 4, 2])[0]):
        arrive(key, content, 4 + 9 * retry)
    retyped = content.but(quantity=f"{float(content['quantity']) + luck.choice([1, 2, 10]):g}")
    if luck.random() < 0.015:
        arrive(key, retyped, 50)
    elif content["reference"] and luck.random() < 0.04:
        arrive(tokens.mint(user=collector, now=at).key, retyped, 70)
    elif not content["reference"] and luck.random() < 0.012:
        arrive(tokens.mint(user=collector, now=at).key, content, 95)
    elif luck.random() < 0.006:
        stranger = content.but(source="New farmer by the mill", reference="", unlisted="yes")
        arrive(tokens.mint(user=collector, now=at).key, stranger, 200)


def _office(day: date, now: datetime) -> None:
    """The operator's afternoon. The last few days are left for the visitor."""
    at, luck = min(now, times.start_of(day) + timedelta(hours=15)), random.Random(day.toordinal())
    feed.number()
    doubles.flag_lookalikes(now=min(now, times.start_of(day) + timedelta(hours=10)))
    operator, days_ago = User.objects.get(username="otieno"), (timezone.localdate(now) - day).days

    def arrival() -> tokens.Arrival:
        return tokens.Arrival(user=operator, key=keys.new(), now=at, channel=Channel.CONSOLE)

    for dispute in Dispute.objects.open() if days_ago > 6 else []:
        decision = decisions.possible(dispute)[1:][:1] or decisions.possible(dispute)
        seen = {record.id: record.version for record in (dispute.record, dispute.twin) if record}
        decisions.decide(
            arrival(),
            dispute.id,
            version=dispute.version,
            seen=seen,
            decision=decision[0],
            reason="Rang the collector",
        )
    for due in outstanding.due() if days_ago > 0 else []:
        sheet = handover_sheets.sheet(due.collector, due.type)
        short, why = SHORTAGES[due.type.code] if luck.random() < 0.15 else (0, "")
        reason = why or ("One entry is under review" if sheet.held else "")
        paid_in = (sheet.brought_forward or 0) if days_ago > 4 else 0
        counted = quantities.plain(max(0, sheet.expected + paid_in - short))
        handovers.sign(
            arrival(), due.collector, due.type, version=sheet.version, counted=counted, reason=reason
        )


def _phones(now: datetime) -> None:
    others = User.objects.filter(username__in=[username for username, _ in OTHER_COLLECTORS])
    for n, (collector, device) in enumerate(zip(others, DEVICES[1:], strict=True)):
        heard = now - timedelta(minutes=[2, 40, 1700][n])
        contact.heard(
            collector,
            "0",
            now=heard,
            device=f"Generated ({device})",
            clock=heard + timedelta(seconds=[0, 420, 3][n]),
            unsent=n // 2,
            oldest_unsent=heard - timedelta(hours=2),
            arrived=[(1, 296), (298, 299)] if n == 2 else [(1, 299)],
        )
