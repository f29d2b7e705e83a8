import html
import re
from urllib.parse import urlsplit

from django.test import Client

from records.models import Source
from tests.helpers import command, form_in
from tests.pay import close, collect, dairy


def link(code="00417"):
    return urlsplit(command("source_link", code).strip()).path


def opened(address, **headers):
    return Client(headers=headers).get(address)


def read(address, **headers):
    """The page's words, with a space between its parts."""
    page = opened(address, **headers)
    assert page.status_code == 200
    text = re.sub("<[^>]*>", " ", page.text.partition("<body>")[2])
    return " ".join(html.unescape(text).split())


def replacement(admin, code="00417"):
    return form_in(admin.get(f"/ops/setup/sources/{Source.objects.get(code=code).id}/"), having="link")


def usual_month(cast, source="00417", reason="The scale was read wrongly"):
    """May, closed: two rounds a day, two deductions, and a correction of March."""
    dairy()
    Source.objects.filter(code=source).update(account="0110293847561234")
    earlier = collect(cast.amina, "03-30", "10.5", source, x_fat="3.9")
    close("04-30")
    cast.olive.send(cast.olive.correction(earlier, quantity="10", reason=reason))
    for n in range(62):
        when = f"05-{n // 2 + 1:02}T{6 + n % 2 * 11:02}:{n % 50:02}"
        collect(cast.amina, when, f"{9 + n % 7}.{n % 4 * 25}", source, x_fat=f"{3.6 + n % 6 / 10:.1f}")
    for day in ("05-04", "05-19"):
        collect(cast.amina, f"{day}T09:00", "25", source, type="gold")
    close("05-31")
