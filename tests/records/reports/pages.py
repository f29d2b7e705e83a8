"""Reading the console as a person does."""

import html
import re

from django.utils.html import strip_tags

from records.models import Source
from tests.helpers import form_in

MARCH = "since=2025-03-01&until=2025-03-31"


def words(markup):
    return " ".join(html.unescape(strip_tags(markup)).split())


def read(person, address):
    """From its heading on, so without the message that the last action left."""
    return words(re.search("<h1.*</main>", person.get(address).text, re.DOTALL)[0])


def rows(person, address):
    """The words of each cell of each row."""
    bodies = "".join(re.findall("<tbody>.*?</tbody>", person.get(address).text, re.DOTALL))
    return [
        [words(cell) for cell in re.findall("<td.*?</td>", row, re.DOTALL)]
        for row in re.findall("<tr.*?</tr>", bodies, re.DOTALL)
    ]


def statement(code, period=MARCH):
    return f"/ops/totals/source/{Source.objects.get(code=code).id}/?{period}"


def merge(admin, code, into):
    page = admin.get(f"/ops/setup/sources/{Source.objects.get(code=code).id}/", data={"into": into})
    admin.send(form_in(page, into=into))
    assert Source.objects.get(code=code).merged_into.code == into
