"""The queue for heavy answers."""

import threading
from contextlib import contextmanager

from django.http import HttpRequest, HttpResponse

from records.web import share
from tests.helpers import rows_of

EXPORT = "/ops/records/?export=csv"


@contextmanager
def another_file():
    """Something heavy is being made until the event is set."""
    begun, done = threading.Event(), threading.Event()

    def make(request):
        begun.set()
        done.wait(30)
        return HttpResponse()

    thread = threading.Thread(target=share.heavy(make), args=[HttpRequest()])
    thread.start()
    begun.wait(30)
    try:
        yield done
    finally:
        done.set()
        thread.join()


def test_an_export_waits_its_turn(amina, olive):
    amina.record()
    with another_file() as done:
        threading.Timer(0.2, done.set).start()
        answer = olive.get(EXPORT)
        assert done.is_set() and len(rows_of(answer.getvalue().decode("utf-8-sig"))) == 1


def test_a_long_wait_ends_in_a_page_that_offers_to_try_again(amina, olive, monkeypatch):
    monkeypatch.setattr(share, "PATIENCE", 0)
    with another_file():
        answer = olive.get(EXPORT)
        assert answer.status_code == 503 and f'href="{EXPORT}">Try again' in answer.text
        assert amina.get("/phone/catalog?after=").status_code == 200
    assert olive.get(EXPORT).status_code == 200
