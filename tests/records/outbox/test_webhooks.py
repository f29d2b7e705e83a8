"""Every connection here is to a receiver that the test started."""

import ipaddress
import socket
import threading
import time
from datetime import timedelta
from functools import partial

import httpx
import pytest
from django.core.management import CommandError
from django.utils import timezone

from records.history import feed
from records.models import Delivery, Endpoint, Try
from records.outbox import deliveries, transport
from tests.helpers import at_once, endpoint, form_in
from tools.receiver import Receiver
from tools.site import eventually

LOOPBACK = [ipaddress.ip_network("127.0.0.0/8")]


@pytest.fixture
def receiver(cast, settings):
    settings.WEBHOOK_NETWORKS = LOOPBACK
    with Receiver() as receiver:
        receiver.secret = endpoint(receiver.url).secret
        yield receiver


def deliver(**later):
    feed.number(), deliveries.fan_out(now=timezone.now())
    return sum(
        deliveries.deliver(each, now=timezone.now() + timedelta(**later)) for each in Endpoint.objects.all()
    )


def raw(*parts, pause=0):
    def answer(handler):
        for part in parts:
            handler.wfile.write(part)
            time.sleep(pause)

    return answer


def test_nothing_is_sent_from_a_request_and_a_retry_is_the_same_event(amina, olive, receiver, settings):
    record = amina.record()
    assert "Waiting" in olive.get(f"/ops/records/{record.id}/").text and receiver.tries == []
    receiver.answer = lambda handler: 500
    deliver()
    olive.send(olive.correction(record, quantity="1"))
    receiver.answer, settings.TIME_ZONE = lambda handler: 200, "Asia/Tokyo"
    assert (deliver(seconds=5), deliver(seconds=11), deliver(days=1)) == (1, 1, 0)
    assert receiver.tries[0] == receiver.tries[2]
    assert [event["data"]["quantity"] for event in receiver.events.values()] == ["1", "12.5"]
    assert "Delivered" in olive.get(f"/ops/records/{record.id}/").text


def test_it_backs_off_for_three_days_then_fails_until_it_is_resent(amina, ada, receiver):
    amina.record()
    receiver.answer = lambda handler: 503
    deliver()
    while (delivery := Delivery.objects.get()).state == "pending":
        deliveries.deliver(delivery.endpoint, now=delivery.due_at)
    times = list(Try.objects.values_list("at", flat=True))
    assert times[1] - times[0] < timedelta(seconds=60) and 15 < len(times) < 30
    assert timedelta(days=3) <= times[-1] - times[0] < timedelta(days=3, hours=7)
    receiver.answer = lambda handler: 204
    page = ada.get(f"/ops/setup/webhooks/{delivery.endpoint_id}/")
    assert page.text.count("HTTP 503") == len(times) and "not delivered" in ada.get("/ops/").text
    for do in ("resend failed", f"resend {delivery.id}", "test"):
        ada.send(form_in(page) | {"do": do})
        assert deliver() == 1
    assert [event["type"] for event in receiver.events.values()] == ["record.created", "setup.test"]


def test_retry_after_counts_and_a_redirect_is_not_followed(amina, receiver):
    amina.record()
    head = f"HTTP/1.1 307 X\r\nLocation: {receiver.url}\r\nRetry-After: 900\r\nContent-Length: 0\r\n\r\n"
    receiver.answer = raw(head.encode())
    assert (deliver(), deliver(seconds=890), len(receiver.tries), deliver(seconds=910)) == (1, 0, 1, 1)


def test_410_turns_the_endpoint_off_and_its_events_wait(amina, ada, receiver):
    receiver.answer = lambda handler: 410
    amina.record(), deliver(), amina.record()
    assert (deliver(days=1), Endpoint.objects.get().active) == (0, False)
    receiver.answer = lambda handler: 204
    form = form_in(ada.get(f"/ops/setup/webhooks/{Endpoint.objects.get().id}/"))
    ada.send(form | {"do": "on"})
    assert (deliver(days=1), len(receiver.events)) == (2, 2)
    ada.send(form_in(ada.get(form.action)) | {"do": "remove"})
    assert not Delivery.objects.exists()


@pytest.mark.parametrize(
    ("answer", "result"),
    [
        (raw(b"HTTP/1.1 200 OK\r\n", *[b"A: b\r\n"] * 100, pause=0.05), "No answer in time"),
        (raw(b"HTTP/1.1 200 OK\r\n\r\n", *[b"x" * 2**16] * 10_000, pause=0.001), "HTTP 200"),
        (raw(b"HTTP/1.1 302 X\r\nLocation: about:blank\r\nContent-Length: 0\r\n\r\n"), "InvalidURL"),
        (raw(b"not HTTP\r\n\r\n"), "RemoteProtocolError"),
    ],
    ids=["trickle", "flood", "odd redirect", "nonsense"],
)
def test_a_reply_is_bounded_in_time_and_size(amina, receiver, monkeypatch, answer, result):
    if result == "No answer in time":
        monkeypatch.setattr(transport, "TIMEOUT", 1)
    receiver.answer = answer
    amina.record(), deliver()
    assert Try.objects.get().result.startswith(result)


def test_several_workers_share_the_deliveries(amina, receiver, monkeypatch):
    monkeypatch.setattr(deliveries, "BATCH", 3)
    for _ in range(20):
        amina.submit()
    at_once(*[lambda: [deliver() for _ in range(8)]] * 3)
    while deliver():
        pass
    assert len(receiver.tries) == len(receiver.events) == 20


def test_a_stalled_endpoint_delays_no_other(amina, receiver):
    release = threading.Event()
    receiver.answer = lambda handler: release.wait(30) and 204
    with Receiver() as sound:
        sound.secret = endpoint(sound.url).secret
        for count in (1, 2):
            amina.record(), feed.number(), deliveries.fan_out(now=timezone.now())
            eventually(
                lambda count=count: deliveries.dispatch(now=timezone.now()) or len(sound.events) == count, 9
            )
        assert receiver.events == {} and not Try.objects.exclude(result="HTTP 204").exists()
        release.set()
        for thread in deliveries._sending.values():
            thread.join()


@pytest.mark.parametrize(
    "address",
    "127.0.0.1 10.0.0.1 172.16.0.1 192.168.0.1 169.254.0.1 100.64.0.1 0.0.0.0 224.0.0.1 255.255.255.255 "
    ":: ::1 fc00::1 fe80::1 fec0::1 ff02::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1:: ::10.0.0.1".split(),
)
def test_only_public_addresses_are_allowed(address):
    """The rule alone: nothing is connected to."""
    assert not transport.allowed(address)
    assert all(map(transport.allowed, ["1.2.3.4", "2a00::1", "::ffff:1.2.3.4"]))


def test_a_name_that_leads_to_a_private_address_is_not_connected_to(amina, receiver, settings):
    settings.WEBHOOK_NETWORKS = []
    with pytest.raises(CommandError, match="COUNTERFOIL_WEBHOOK_NETWORKS"):
        endpoint(receiver.url)
    Endpoint.objects.update(url=receiver.url.replace("127.0.0.1", "localhost"))
    amina.record(), deliver()
    assert (receiver.tries, "Not a public address" in Try.objects.get().result) == ([], True)


def test_the_address_that_was_checked_is_the_one_connected_to(amina, receiver, monkeypatch):
    asked, hosts, look_up = [], [], socket.getaddrinfo
    monkeypatch.setattr(
        socket, "getaddrinfo", lambda host, *a, **k: asked.append(host) or look_up("127.0.0.1", *a, **k)
    )
    receiver.answer = lambda handler: hosts.append(handler.headers["Host"]) or 204
    Endpoint.objects.update(url=receiver.url.replace("127.0.0.1", "payroll.test"))
    amina.record(), deliver()
    assert ([host for host in asked if "payroll" in str(host)], hosts) == (
        ["payroll.test"],
        [f"payroll.test:{receiver.server_port}"],
    )


@pytest.mark.process
def test_a_worker_killed_before_sending_or_before_marking_loses_no_event(new_site):
    site, killed = new_site(COUNTERFOIL_WEBHOOK_NETWORKS="127.0.0.0/8"), threading.Event()
    site.furnish(["amina"])
    site.serve("--no-worker", "--workers=1")
    headers = {"Authorization": f"Bearer {site.run('add_api_key', 'amina').strip()}"}
    post = partial(httpx.post, f"{site.url}/api/v1/records", trust_env=False)
    with Receiver() as receiver:
        receiver.secret = site.run("add_webhook", receiver.url).strip()
        worker = site.spawn([*site.command, "worker"])
        post(
            json={"type": "milk", "source": "00001", "quantity": 1},
            headers=headers | {"Idempotency-Key": "1"},
        )
        eventually(lambda: receiver.events)

        worker.kill(), worker.wait()  # The next one commits, and no worker lives to send it.
        post(
            json={"type": "milk", "source": "00001", "quantity": 2},
            headers=headers | {"Idempotency-Key": "2"},
        )

        def kill_before_answering(handler):
            if not killed.is_set():
                worker.kill(), worker.wait(), killed.set()
            return 204

        receiver.answer = kill_before_answering
        worker = site.spawn([*site.command, "worker"])
        assert killed.wait(60)
        seen = len(receiver.tries)
        site.spawn([*site.command, "worker"])
        eventually(
            lambda: len(receiver.events) == 2 and len(receiver.tries) > max(seen, len(set(receiver.tries))),
            90,
        )
    assert sorted(event["data"]["key"] for event in receiver.events.values()) == ["1", "2"]
