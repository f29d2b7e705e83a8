import re
import uuid

from django.conf import settings
from django.urls import URLResolver, get_resolver, reverse
from django.utils import timezone

from records.history import feed
from records.models import Period, Phone, Token
from records.outbox import deliveries
from records.site import source_links
from tests.helpers import HISTORY, endpoint, entry, imported, phone_link, uploaded
from tests.ops_console.test_rounds import uploaded_rounds
from tests.pay import close, collect, dairy
from tests.pictures import picture, put
from tests.records.ledger.test_bulk_decisions import preview
from tests.rounds import give_round


def routes(patterns=None, prefix=""):
    """Each route's name and its pattern."""
    found = {}
    for route in get_resolver().url_patterns if patterns is None else patterns:
        if isinstance(route, URLResolver):
            found |= routes(route.url_patterns, prefix + str(route.pattern))
        else:
            assert route.name, f"{route.pattern} needs a name"
            found[route.name] = f"/{prefix}{route.pattern}"
    return found


def any_address(pattern):
    examples = {"uuid": str(uuid.uuid4()), "int": "1"}
    return re.sub(r"<(\w+):\w+>", lambda part: examples.get(part[1], "x"), pattern)


def furnished(cast):
    """An address for each route, about something of Amina's where it is about anything."""
    amina, olive = cast.amina, cast.olive
    hook, record = endpoint(), amina.record()
    put(amina, record, picture())
    signed = olive.send(olive.handover(amina, "12", reason="spilt"))["Location"]
    olive.send(olive.correction(record, quantity="11"))
    dispute = amina.dispute()
    amina.sync(entry(number=2), unsent=1)
    feed.number(), deliveries.fan_out(now=timezone.now())
    dairy(), collect(amina, "03-02", "2"), close("03-31")
    period = [Period.objects.get().id]
    ids = {
        **dict.fromkeys(["ops-period", "ops-period-adjusted", "ops-period-print", "api-payments"], period),
        "setup-rates": [record.type_id],
        "words": [settings.RELEASE, "en"],
        "setup-type": [record.type_id],
        "setup-source": [record.source_id],
        "setup-person": [amina.user.id],
        "setup-import": [uploaded(cast.ada, b"code,name\n417,Renamed\n1,New\n2,").split("/")[-2]],
        "setup-history-preview": [uploaded(cast.ada, HISTORY, to="history").split("/")[-2]],
        "setup-history-import": [imported(cast.ada).id],
        "source-page": [source_links.paths([record.source])[0].removeprefix(source_links.PATH)],
        "link": [phone_link(cast.ada, cast.brian).split("/")[-2]],
        **dict.fromkeys(["ops-round", "ops-round-lend", "ops-round-paper"], (give_round(amina).id,)),
        "ops-rounds-import": [uploaded_rounds(olive).split("/")[-2]],
        "setup-webhook": [hook.id],
        "api-submission": [record.key],
        "api-dispute": [dispute.id],
        **{name: [record.id] for name in ("api-record", "api-void", "api-photo", "photo", "thumbnail")},
        "ops-retire-phone": [Phone.objects.get().id],
        "record-form": [amina.form()["token"]],
        "ops-token": [Token.objects.get(key=dispute.key).id],
        "ops-bulk": [preview(olive, "record").context["bulk"].id],
        "ops-slip": [amina.user.id],
        **{name: [amina.user.id, record.type_id] for name in ("ops-sign", "ops-write-off")},
        "ops-handover": [signed.split("/")[-2]],
        "ops-statement": [record.source_id],
        **{name: [record.id] for name in ("receipt", "record-photo", "report", "ops-record", "ops-correct")},
        **{
            name: [dispute.id]
            for name in ("dispute", "dispute-photo", "ops-dispute", "ops-next", "ops-reopen")
        },
    }
    queries = {
        "ops-selected": {"action": "correct", "rows": f"{record.id}.1"},
        "ops-bulk-choose": {"scope": "all"},
    }
    return {name: reverse(name, args=ids.get(name), query=queries.get(name)) for name in routes()}
