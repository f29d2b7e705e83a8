import copy
import csv
import functools
import io
import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import timedelta
from decimal import Decimal
from html.parser import HTMLParser
from urllib.parse import urlencode

import httpx
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db import OperationalError, connection
from django.test import Client
from django.utils import timezone

from records.guard.tokens import Arrival
from records.history import feed
from records.ledger import submissions
from records.ledger.plans import Submission
from records.models import Channel, Dispute, Endpoint, Import, Record, Type
from records.reports import totals
from records.rounds import doubles
from records.site import consistency
from records.values import keys, own_fields
from records.values.content import Content
from tools.site import PASSWORD

MILK = {"type": "milk", "source": "00417", "quantity": "12.5"}
FORM = "application/x-www-form-urlencoded"


class Form(dict):
    """The values that a browser would send, and where to."""

    action = ""

    def to(self, action):
        self.action = action
        return self

    def __or__(self, changes):
        return Form({**self, **changes}).to(self.action)


class _Forms(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.forms, self.open = [Form()], None
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        attrs, form = dict(attrs), self.forms[-1]
        name, value = attrs.get("name"), attrs.get("value") or ""
        if tag == "form":
            self.forms.append(Form().to(attrs.get("action")))
        elif (
            tag == "input" and name and (attrs.get("type") not in ("radio", "checkbox") or "checked" in attrs)
        ):
            form[name] = attrs.get("value", "on") if attrs.get("type") == "checkbox" else value
        elif tag in ("select", "textarea"):
            self.open = (tag, name)
        elif tag == "option" and ("selected" in attrs or self.open[1] not in form):
            form[self.open[1]] = value

    def handle_data(self, data):
        if self.open and self.open[0] == "textarea":
            self.forms[-1][self.open[1]] = data.removeprefix("\n")

    def handle_endtag(self, tag):
        if self.open and tag == self.open[0]:
            self.forms[-1].setdefault(self.open[1], "")
            self.open = None


def form_in(page, having="token", **matching):
    for form in _Forms(page.text).forms:
        if having in form and matching.items() <= form.items():
            form.action = form.action or page.wsgi_request.get_full_path()
            return form
    raise AssertionError(f"no form with {having} {matching} in a {page.status_code}")


class Person:
    """Someone signed in, with a browser that runs no scripts."""

    def __init__(self, user):
        self.user, self.client = user, Client(enforce_csrf_checks=True)
        self.client.force_login(user, "django.contrib.auth.backends.ModelBackend")

    def in_another_tab(self, **client):
        tab = copy.copy(self)
        tab.client = Client(enforce_csrf_checks=True, **client)
        tab.client.cookies = copy.deepcopy(self.client.cookies)
        return tab

    def get(self, path, **options):
        return self.client.get(path, follow=True, **options)

    def send(self, form, **options):
        return self.client.post(form.action, urlencode(form, doseq=True), FORM, **options)

    def form(self, **values):
        return form_in(self.get("/records/new/")) | MILK | values

    def sign_in(self, page=None, username=None):
        form = form_in(page or self.get("/accounts/login/"), "password")
        return self.send(
            form | {"username": username or self.user.username, "password": PASSWORD}, follow=True
        )

    def arrival(self, key=None, now=None, **more):
        return Arrival(
            user=self.user, key=key or keys.new(), now=now or timezone.now(), channel=Channel.API, **more
        )

    def submit(self, key=None, now=None, **values):
        """Straight to the rule, with no page."""
        return submissions.submit(self.arrival(key, now), Content.of(MILK | values))

    def submit_all(self, *sent):
        """One batch, of a key and some values for each."""
        contents = [(key, Content.of(MILK | values)) for key, values in sent]
        return submissions.submit_all(
            [Submission(self.arrival(key), content.fingerprint(), content) for key, content in contents]
        )

    @functools.cached_property
    def secret(self):
        return command("add_api_key", self.user.username).strip()

    def api(self, method, path, body=None, key=None, content_type="application/json", **headers):
        headers = (
            {"Authorization": f"Bearer {self.secret}"} | ({"Idempotency-Key": key} if key else {}) | headers
        )
        data = body if isinstance(body, str | bytes) else json.dumps(body) if body else ""
        return Client().generic(method, f"/api/v1/{path}", data, content_type, headers=headers)

    def sync(self, *entries, **more):
        """One request of a phone's queue."""
        sent = {
            "owner": str(self.user.uuid),
            "phone": "a1",
            "clock": milliseconds(),
            "entries": entries,
        } | more
        return self.client.post("/phone/sync", json.dumps(sent), "application/json")

    def upload(self, path, name, data, **fields):
        csrf = form_in(self.get("/accounts/password/"), "old_password")["csrfmiddlewaretoken"]
        return self.client.post(
            path, fields | {"csrfmiddlewaretoken": csrf, "file": SimpleUploadedFile(name, data)}
        )

    def dispute(self, first=None, **values):
        """A conflict: one content, then another under the same key."""
        key = self.record(**first or {}).key
        return Dispute.objects.get(id=self.submit(key, **{"quantity": "15"} | values).outcome.dispute_id)

    def decision(self, dispute, decision, /, **values):
        form = form_in(self.get(f"/ops/disputes/{dispute.id}/"))
        return form | {"decision": decision, "reason": "rang the farm"} | values

    def decide(self, dispute, decision, /, **values):
        return self.send(self.decision(dispute, decision, **values))

    def correction(self, record, **values):
        return form_in(self.get(f"/ops/records/{record.id}/correct/")) | {"reason": "misread"} | values

    def selection(self, action, *records, **values):
        rows = [f"{record.id}.{Record.objects.get(id=record.id).version}" for record in records]
        form = form_in(self.get("/ops/records/selected/", data={"action": action, "rows": rows}))
        return form | {"rows": rows, "reason": "checked"} | values

    def handover(self, collector, counted, type="milk", **values):
        page = self.get(f"/ops/handovers/{collector.user.id}/{Type.objects.get(code=type).id}/")
        return form_in(page) | {"counted": counted} | values

    def request(self, record, **values):
        return form_in(self.get(f"/records/{record.id}/report/")) | {"reason": "my thumb slipped"} | values

    def record(self, **values):
        return Record.objects.get(id=self.submit(**values).outcome.record_id)


def milliseconds(**from_now):
    return int((timezone.now() + timedelta(**from_now)).timestamp() * 1000)


def entry(content=None, **more):
    """An entry of a phone's queue."""
    return {
        "format": 1,
        "key": keys.new(),
        "number": 1,
        "content": MILK | (content or {}),
        "saved_at": milliseconds(),
    } | more


def rescue_file(owner, *entries):
    return json.dumps(
        {"counterfoil_rescue": 1, "owner": str(owner.user.uuid), "phone": "a1", "entries": entries}
    ).encode()


def give_fields(type_code, *definitions):
    """Each is a code, a name, a kind, and a dict of whatever else a `Definition` has."""
    stored = own_fields.dump(own_fields.Definition(*each[:3], **dict(*each[3:])) for each in definitions)
    Type.objects.filter(code=type_code).update(own_fields=stored)


FAT = ("fat", "Fat %", "number", {"decimals": 2})
GRADE = ("grade", "Grade", "choice", {"choices": ["A", "B", "C"], "retired_choices": ["C"]})
CAN = ("can", "Can", "text")


def endpoint(url="https://hook.example/"):
    """Nothing is sent to it unless the test delivers."""
    return Endpoint.objects.get(secret=command("add_webhook", url).strip())


def uploaded(admin, data, name="sources.csv", to="sources/import"):
    """The address of its preview."""
    return admin.upload(f"/ops/setup/{to}/", name, data)["Location"]


HISTORY = b"collector,type,source,quantity,date\nbrian,milk,417,5,2015-03-30\nbrian,milk,417,6,2015-04-30\n"


def history_form(admin, data=HISTORY, **options):
    return form_in(admin.get(uploaded(admin, data, "old.csv", to="history"), data=options), "version")


def imported(admin):
    admin.send(history_form(admin, HISTORY.replace(b"2015", b"2014")))
    return Import.objects.get()


def phone_link(admin, collector):
    page = admin.send(form_in(admin.get("/ops/setup/people/"), "seed") | {"rows": collector.user.id})
    return re.search("/link/.*?/", page.text)[0]


def flag_lookalikes():
    while feed.number() or doubles.flag_lookalikes(now=timezone.now()):
        pass
    return Dispute.objects.filter(kind="lookalike")


def answer(response):
    return response.status_code, response.get("Location")


def books(**where):
    """Each type's count and total, once the tables are seen to agree."""
    assert list(consistency.problems()) == []
    found = totals.by_type(Record.objects.filter(**where))
    return {total.type.code: (total.count, Decimal(total.quantity) / 1000) for total in found}


def command(*arguments):
    out = io.StringIO()
    call_command(*map(str, arguments), stdout=out, stderr=io.StringIO())
    return out.getvalue()


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"), newline="")))


def on_own_connection(call):
    try:
        return call()
    finally:
        connection.close()


def at_once(*calls):
    gate = threading.Barrier(len(calls))

    def released(call):
        connection.ensure_connection()
        gate.wait(30)
        return on_own_connection(call)

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(released, calls))


@contextmanager
def paused(call, at='INSERT INTO "records_event"'):
    """Run `call` on another connection, and hold it just after this statement until the block ends."""
    reached, resume = threading.Event(), threading.Event()

    def hold(execute, sql, *rest):
        alone = at in sql and not connection.in_atomic_block  # It would commit by itself.
        if alone:
            connection.connection.execute("BEGIN")
        result = execute(sql, *rest)
        if at in sql:
            reached.set()
            resume.wait(30)
        if alone:
            connection.connection.execute("COMMIT")
        return result

    def run():
        with connection.execute_wrapper(hold):
            return call()

    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(on_own_connection, run)
        try:
            assert reached.wait(30)
            running.resume = resume.set
            yield running
        finally:
            resume.set()


@contextmanager
def failing(at):
    """The database fails on every statement that contains this text."""

    def fail(execute, sql, *rest):
        if at in sql:
            raise OperationalError("failed by the test")
        return execute(sql, *rest)

    with connection.execute_wrapper(fail):
        yield


@contextmanager
def without_triggers():
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            off, on = ["SET session_replication_role = replica"], ["RESET session_replication_role"]
        else:
            found = cursor.execute("SELECT name, sql FROM sqlite_master WHERE type = 'trigger'").fetchall()
            off, on = [f"DROP TRIGGER {name}" for name, _ in found], [sql for _, sql in found]
        for statement in off:
            cursor.execute(statement)
        try:
            yield
        finally:
            for statement in on:
                cursor.execute(statement)


def signed_in(site, username, password=PASSWORD, **options):
    """A client of a real server."""
    client = httpx.Client(
        **{"base_url": site.url} | options, follow_redirects=True, trust_env=False, timeout=30
    )
    form = form_in(client.get("/accounts/login/"), "password")
    client.post(form.action, data=form | {"username": username, "password": password})
    return client


def statements(action):
    """How many it runs, other than to begin a transaction."""
    run = []
    with connection.execute_wrapper(lambda execute, sql, *rest: run.append(sql) or execute(sql, *rest)):
        action()
    return sum(not sql.startswith(("BEGIN", "SET LOCAL")) for sql in run)
