"""The examples in docs/api.md, as they are printed."""

import json
import os
import re
import subprocess
import sys

import pytest

from records.history import feed
from records.models import Attempt, Record
from tests.helpers import books
from tools import programs
from tools.proxy import Fault, Proxy
from tools.site import ROOT

pytestmark = pytest.mark.process
PAGE = (ROOT / "docs/api.md").read_text()


def run(command, url, person):
    environment = {"PATH": os.environ["PATH"], "SITE": url, "API_KEY": person.secret}
    return subprocess.run(
        command, env=environment, capture_output=True, text=True, check=True, timeout=60
    ).stdout


def test_the_curl_examples(live_server, olive):
    programs.CURL.require()
    create, follow = re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL)
    first, again = (run(["sh", "-c", create], live_server.url, olive) for _ in range(2))
    feed.number()
    [event] = json.loads(run(["sh", "-c", follow], live_server.url, olive))["events"]
    assert (first, event["data"]["id"], books()) == (again, json.loads(first)["id"], {"milk": (1, 12.5)})


def test_the_python_example_through_a_proxy_that_drops_answers(live_server, amina):
    [example] = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
    with Proxy(live_server.thread.port) as network:
        network.spoil("POST", "/api/v1/records", Fault.DROP_ANSWER, Fault.BAD_GATEWAY, Fault.DROP_ANSWER)
        printed = run([sys.executable, "-c", example], network.url, amina)
    assert (printed.strip(), Attempt.objects.count(), books()) == (
        Record.objects.get().receipt,
        2,
        {"milk": (1, 8)},
    )


def test_the_curl_example_sends_again_when_the_answer_is_lost(live_server, amina):
    programs.CURL.require()
    create = re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL)[0]
    with Proxy(live_server.thread.port) as network:
        network.spoil("POST", "/api/v1/records", Fault.DROP_ANSWER)
        printed = run(["sh", "-c", create], network.url, amina)
    assert (json.loads(printed)["id"], Attempt.objects.count()) == (str(Record.objects.get().id), 1)
