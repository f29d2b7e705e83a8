"""Collectors and programs that send collections and photos, by the form, the API and the phone's queue."""

import json
import random
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from datetime import date
from urllib.parse import urlencode

import httpx

from tools.faults.ledger import Ledger
from tools.faults.network import PATIENCE, Network, Reply, Request
from tools.faults.samples import Collection

Person = dict[str, str]
Batch = dict[str, Collection]  # By key.
Send = Callable[[random.Random, int], None]  # To that port, or to any if it is 0.
Reach = Callable[[float], object]  # Waits until that share of the rush has been sent.

CSRF = "x" * 32
JSON = {"Content-Type": "application/json"}
# The first three quarters go at full speed. While the faults last, the rest trickle over a minute, and the
# last of them wait for the end. So however small the run, some arrive during the faults and some after them.
RUSH, TRICKLE, LAST = 0.75, 60, 0.97
WITH_A_PHOTO, FEWEST_PHOTOS = 0.01, 20


class Clients:
    def __init__(
        self,
        ports: list[int],
        people: list[Person],
        ledger: Ledger,
        *,
        seed: str,
        dated: tuple[date, date] | None = None,
        stock: bool = False,
    ) -> None:
        """With `dated`, half are from those days and have a field and a place, and some have a photo."""
        self.network, self.people, self.ledger = Network(ports, ledger), people, ledger
        self.seed, self.dated, self.stock = seed, dated, stock
        self.sends: dict[str, Send] = {}  # By the note.
        self.calm, self.rush_ended = threading.Event(), 0.0

    def run(self, count: int, *, meanwhile: Callable[[Reach], None]) -> None:
        luck, number = random.Random(self.seed), 0
        jobs: dict[int, Future[None]] = {}  # By the number of the last collection in each.

        def reach(share: float) -> None:
            for last, job in jobs.items():
                if last < share * RUSH * count:
                    job.result()

        with ThreadPoolExecutor(12) as pool:
            while number < count:
                channel = "form" if self.stock else luck.choices(["form", "api", "phone"], [45, 45, 10])[0]
                size = min(count - number, luck.randint(2, 50)) if channel == "phone" else 1
                numbers = range(number, number + size)
                jobs[numbers[-1]] = pool.submit(self._submit, channel, numbers, count)
                number += size
            try:
                meanwhile(reach)
                self.calm.set()
                for job in jobs.values():
                    job.result()
            finally:
                self.calm.set()
                pool.shutdown(cancel_futures=True)

    def send_again(self, notes: set[str]) -> None:
        """Under the same keys, as after a restore."""
        with ThreadPoolExecutor(12) as pool:
            sends = {self.sends[note]: random.Random(note) for note in sorted(notes)}
            list(pool.map(lambda send: send(sends[send], 0), sends))

    def _wait_for_turn(self, share: float) -> None:
        if share >= LAST:
            self.calm.wait()
        elif share >= RUSH:
            self.rush_ended = self.rush_ended or time.monotonic()
            self.calm.wait(self.rush_ended + TRICKLE * (share - RUSH) / (LAST - RUSH) - time.monotonic())

    def _submit(self, channel: str, numbers: range, count: int) -> None:
        self._wait_for_turn(numbers[-1] / count)
        luck, ports = random.Random(f"{self.seed} {numbers.start}"), self.network.ports
        person, batch = luck.choice(self.people), {}
        for number in numbers:
            collection = Collection.plain(f"{self.seed} {number}", luck)
            if self.dated and luck.random() < 0.5:
                collection = collection.with_details(luck, *self.dated)
            if channel == "form":  # Only a phone's script knows where it is.
                collection = replace(collection, place=None)
            if self.dated and luck.random() < max(WITH_A_PHOTO, FEWEST_PHOTOS / count):
                collection = replace(collection, has_photo=True)
            batch[f"{luck.getrandbits(128):032x}"] = self.ledger.sent[collection.note] = collection
        send = {"form": self._form, "api": self._api, "phone": self._phone}[channel](person, batch, luck)
        self.sends.update((each.note, send) for each in batch.values())
        if len(ports) > 1 and luck.random() < 0.1:
            self.ledger.count("copies to both nodes")
            lucks = [random.Random(luck.random()) for _ in ports]
            with ThreadPoolExecutor(len(ports)) as copies:
                list(copies.map(send, lucks, ports))
        else:
            send(luck, 0)

    def _form(self, person: Person, batch: Batch, luck: random.Random) -> Send:
        [collection], cookies = batch.values(), {"Cookie": f"{person['cookies']}; csrftoken={CSRF}"}
        if self.stock:
            typed = collection.typed() | {"type": "1"}
        else:
            token = _named_by(self.network.send(Request("GET", "/records/new/", cookies), luck))
            typed = {"token": token} | collection.typed()
        body = urlencode({"csrfmiddlewaretoken": CSRF} | typed).encode()
        headers = cookies | {"Content-Type": "application/x-www-form-urlencoded"}
        request = Request("POST", "/records/", headers, body, if_old=b"confirmed=yes&" + body)

        def send(luck: random.Random, port: int) -> None:
            self.ledger.acknowledge(collection.note, id := _named_by(self.network.send(request, luck, port)))
            if collection.has_photo:
                form = httpx.Request(
                    "POST", "/", data={"csrfmiddlewaretoken": CSRF}, files={"file": collection.photo()}
                )
                multipart = cookies | {"Content-Type": form.headers["Content-Type"]}
                upload = Request("POST", f"/records/{id}/photo/", multipart, form.read())
                if self.network.send(upload, luck, port).location.endswith("#photo"):
                    self.ledger.photos.add(collection.note)

        return send

    def _api(self, person: Person, batch: Batch, luck: random.Random) -> Send:
        [(key, collection)], bearer = batch.items(), {"Authorization": f"Bearer {person['api_key']}"}
        typed = collection.typed()
        details = (
            {"extra": {"fat": typed.pop("x_fat")}, "location": collection.location()}
            if collection.fat
            else {}
        )
        body = json.dumps(details | typed).encode()
        request = Request("POST", "/api/v1/records", bearer | JSON | {"Idempotency-Key": key}, body)

        def send(luck: random.Random, port: int) -> None:
            self.ledger.acknowledge(collection.note, id := _named_by(self.network.send(request, luck, port)))
            if collection.has_photo:
                self.network.send(
                    Request("PUT", f"/api/v1/records/{id}/photo", bearer, collection.photo()), luck, port
                )
                self.ledger.photos.add(collection.note)

        return send

    def _phone(self, person: Person, batch: Batch, luck: random.Random) -> Send:
        now = int(time.time() * 1000)
        cookies, owner = {"Cookie": person["cookies"]}, {"owner": person["uuid"]}

        def entry(key: str) -> dict[str, object]:
            each = batch[key]
            return {
                "key": key,
                "content": each.typed(),
                "saved_at": now,
                "location": each.location(),
                "photo": each.has_photo,
            }

        def send_photo(line: dict[str, str], luck: random.Random, port: int) -> None:
            collection = batch[line["key"]]
            query = urlencode(owner | {"key": line["key"], "fingerprint": line["fingerprint"]})
            reply = self.network.send(
                Request("PUT", f"/phone/photo?{query}", cookies, collection.photo()), luck, port
            )
            if json.loads(reply.body)["photo"] == "kept":
                self.ledger.photos.add(collection.note)

        def send(luck: random.Random, port: int) -> None:
            waiting, deadline = list(batch), time.monotonic() + PATIENCE
            while waiting and time.monotonic() < deadline:
                body = json.dumps(owner | {"entries": [entry(key) for key in waiting]}).encode()
                reply = self.network.send(Request("POST", "/phone/sync", cookies | JSON, body), luck, port)
                for line in json.loads(reply.body)["entries"]:
                    if line.get("state") == "accepted":
                        waiting.remove(line["key"])
                        self.ledger.acknowledge(batch[line["key"]].note, _last_part(line["url"]))
                        if batch[line["key"]].has_photo:
                            send_photo(line, luck, port)
                if waiting:
                    time.sleep(0.2)

        return send


def _named_by(reply: Reply) -> str:
    """The id of the record, or the token of the form, that it leads to."""
    if "/records/" not in reply.location or "login" in reply.location:
        raise RuntimeError(f"{reply.location!r} is not a receipt")
    return _last_part(reply.location)


def _last_part(address: str) -> str:
    return address.strip("/").split("/")[-1]
