"""A phone gives its photos again to a database that has gone back."""

import re
import shutil

from playwright.sync_api import expect

from tests.browser.photo_steps import colour_of, is_upload, photos_waiting, take
from tests.browser.steps import pending, ready, record, sign_in, signal
from tools.proxy import Fault, Proxy

PHOTO = re.compile(r'<img[^>]*src="([^"]*photo[^"]*)"')


def test_photos_come_again_whether_their_records_were_lost_or_not(visit, site):
    site.furnish(["amina"], sources=2)
    site.run("add_type", "load", "--name", "Load", "--unit", "m3", "--decimals", "0", "--photo", "optional")
    site.serve()
    with Proxy(site.port) as network:
        page = visit(None, "/", url=network.url)
        sign_in(page, "amina")
        ready(page).select_option("#type", "load")

        def load(quantity, colour):
            take(page, colour)
            record(page, quantity, source="00001", type="load")
            pending(page, 0)

        def colours():
            page.goto("/records/?wait")
            found = []
            for row in page.locator("[data-listed] > a").all():
                receipt = page.request.get(row.get_attribute("href")).text()
                found.append(colour_of(page.request.get(PHOTO.search(receipt)[1]).body()))
            return sorted(found)

        network.choose = lambda *request: Fault.DROP_REQUEST if is_upload(*request) else None
        load("1", "red")
        site.kill()
        shutil.copytree(site.home / "data", site.home / "earlier")
        site.serve()
        signal(network, page)
        load("2", "blue")
        photos_waiting(page, 0)
        site.kill()
        shutil.rmtree(site.home / "data")
        (site.home / "earlier").rename(site.home / "data")
        site.serve()
        page.goto("/phone/day")
        expect(page.get_by_text("Recovered: the server had lost it")).to_have_count(1)
        expect(page.locator("[data-photo=kept]")).to_have_count(2)
        assert colours() == ["blue", "red"]
