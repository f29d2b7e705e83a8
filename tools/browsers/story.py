"""A collector's day, with and without a signal. It ends by counting what the server has."""

import json
import time
from collections.abc import Iterator
from contextlib import suppress

from tools.browsers.drivers import Browser, DriverError
from tools.proxy import Fault, Proxy
from tools.site import PASSWORD, Site, eventually

# Seconds on My list before going on. Each leaves the page at another point of its work with storage.
GLANCES = (0, 0, 0.01, 0.02, 0.03, 0.05, 0.08, 0.12)


class Failed(Exception):
    pass


class Collector:
    def __init__(self, browser: Browser, url: str) -> None:
        self.browser, self.url = browser, url
        self.saved = 0

    def wait_until(self, condition: str) -> None:
        def holds() -> bool:
            with suppress(DriverError):  # Between two pages there is nothing to run it in.
                return bool(self.browser.run(f"return Boolean({condition})"))
            return False

        try:
            eventually(holds, seconds=30, pause=0.01)
        except TimeoutError:
            page = self.browser.run("return document.body.innerText")
            raise Failed(f"This never held: {condition}\nThe page reads:\n{page}") from None

    def see(self, selector: str) -> None:
        self.wait_until(f"document.querySelector({json.dumps(selector)})")

    def send_form(self, **values: str) -> None:
        """Fill these fields, and press the button of their form."""
        self.browser.run(f"""
            let field;
            for (const [id, value] of Object.entries({json.dumps(values)})) {{
                field = document.getElementById(id);
                field.value = value;
                field.dispatchEvent(new Event("input", {{bubbles: true}}));
            }}
            field.form.querySelector(":scope > button:not([type=button])").click();""")

    def sign_in(self, username: str) -> None:
        self.browser.open(f"{self.url}/accounts/login/")
        self.send_form(username=username, password=PASSWORD)
        self.see("[data-offline=ready]")

    def follow(self, path: str) -> None:
        """By its link, so that the page that is left may go into the back-forward cache."""
        self.browser.run(
            f"document.body.id = 'left'; document.querySelector('nav [href=\"{path}\"]').click()"
        )
        self.see("html.scripts body:not(#left)")

    def save(self) -> None:
        """Each quantity is one more than the last, so the server's list shows any gap or double."""
        self.saved += 1
        self.see("#type option[value=milk]")
        self.send_form(type="milk", source="00001", quantity=str(self.saved))
        self.wait_until(
            "document.querySelector('#outcome [data-state]') && !document.forms.record.quantity.value"
        )

    def hurry(self) -> None:
        for seconds in GLANCES:
            self.follow("/records/")
            time.sleep(seconds)
            self.follow("/records/new/")
            self.save()


def play(browser: Browser, site: Site) -> Iterator[str]:
    """Yields each step once it has passed."""
    site.furnish(["amina"])
    site.serve("--workers", "1")

    def expect_on_server(count: int) -> None:
        found = [row[0] / 1000 for row in site.query("SELECT quantity FROM records_record ORDER BY quantity")]
        if found != list(range(1, count + 1)):
            raise Failed(f"The server should have the quantities 1 to {count}, and has {found}.")

    with Proxy(site.port) as network:
        amina = Collector(browser, network.url)
        amina.sign_in("amina")
        yield "signs in, and is ready for no signal"

        amina.hurry()
        amina.see("#queue[data-pending='0']")
        sent = amina.saved
        expect_on_server(sent)
        yield "saves straight after My list"

        network.choose = lambda method, path: Fault.DROP_REQUEST
        amina.save()
        amina.see("#outcome [data-state=waiting], #outcome [data-state=unconfirmed]")
        yield "saves with no signal"

        browser.open(f"{network.url}/records/new/")
        amina.see("body[data-shell]")
        amina.save()
        yield "opens the form with no signal"

        amina.hurry()
        amina.follow("/records/")
        browser.run("history.back()")
        amina.save()
        amina.see(f"#queue[data-pending='{amina.saved - sent}']")
        expect_on_server(sent)
        yield "moves quickly between pages with no signal, and goes Back"

        # The first request only asks if the server is there. The second is stored, and its answer lost.
        faults = [None, Fault.DROP_ANSWER]
        network.choose = lambda method, path: faults.pop(0) if faults and path == "/phone/sync" else None
        browser.run("dispatchEvent(new Event('online'))")
        amina.see("#queue[data-pending='0']")
        expect_on_server(amina.saved)
        site.run("verify")
        yield f"reconnects and loses an answer: each of {amina.saved} entries arrived once"
