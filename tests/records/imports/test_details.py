"""A source's phone number, account and coordinates, by import and on its page."""

import io

import openpyxl
import pytest
from django.core.management import CommandError, call_command
from django.test import Client
from django.utils import timezone

from records.history.events import Act
from records.imports import source_import
from records.jobs import jobs
from records.models import Event, Source
from tests.helpers import command, form_in, uploaded
from tests.records.imports.test_sources import workbook
from tests.records.sheets import workbooks

HEAD = "code,name,phone,account,latitude,longitude\n"
MARY = HEAD + "00417,Mary Kamau,712345678,00990011,-1.1,36.6\n"
HELD = ("+254712345678", "00990011", -1.1, 36.6)


@pytest.fixture(autouse=True)
def in_kenya(settings):
    settings.TIME_ZONE = "Africa/Nairobi"


@pytest.fixture
def load(cast, tmp_path):
    """Returns all that the command said."""

    def run(data, *options):
        (tmp_path / "file").write_bytes(data.encode() if isinstance(data, str) else data)
        said = io.StringIO()
        call_command("import_sources", tmp_path / "file", *options, stdout=said, stderr=said)
        return said.getvalue()

    return run


def details(code="00417"):
    return Source.objects.values_list("phone", "account", "latitude", "longitude").get(code=code)


def page_of(ada, code="00417"):
    return form_in(ada.get(f"/ops/setup/sources/{Source.objects.get(code=code).id}/"))


def test_details_are_kept_by_a_file_without_their_columns_and_cleared_by_empty_cells(load):
    assert "+254712345678 00990011 -1.1 36.6" in load(MARY.replace("00417", "9"), "--preview")
    load(MARY), load("code,name\n00417,Mary Kamau\n")
    assert details() == HELD
    load(HEAD + "00417,Mary Kamau,,,,\n")
    assert details() == ("", "", None, None)


def test_sources_with_made_codes_gain_their_places_with_longitude_first(load, settings):
    settings.TIME_ZONE = "Africa/Blantyre"
    rows = [["name", "long", "lat"], ["BCA", 35.0506292882367, -15.7751478192376], ["BCA", 35.01, -15.8]]
    text = "\n".join(",".join(map(str, row)) for row in rows)
    assert "ignored: long, lat" in load(text, "--make-codes", "--latitude-column=(none)")
    assert "0 new, 2 changed" in load(workbook(rows), "--make-codes")
    assert details("S001")[2:] == (-15.7751478, 35.0506293)
    assert "2 unchanged" in load(text, "--make-codes")
    with pytest.raises(CommandError, match="look swapped"):
        load(text, "--make-codes", "--latitude-column=long", "--longitude-column=lat")


@pytest.mark.parametrize(
    ("cells", "told"),
    [
        ("ask her son 07123,00990011,-1.1,36.6", "phone is left out: ask her son 07123 is not one"),
        ("2.54712E+11,00990011,-1.1,36.6", "phone is left out: 2.54712E+11 was rounded"),
        ("0712345678,9.90011E+05,-1.1,36.6", "account is left out: 9.90011E+05 was rounded"),
        ("0712345678,990011,-1.1,36.6", "account is left out: 990011 is the account 00990011"),
        ("0712345678,N/A,-1.1,36.6", "account is left out: N/A is not an account"),
        ("0712345678,#REF!,-1.1,36.6", "account is left out: #REF! is a spreadsheet's error"),
        ("0712345678,00990011,-1.2,", "longitude is left out: Give both"),
        ("0712345678,00990011,#N/A,36.7", "latitude is left out: #N/A"),
    ],
)
def test_a_detail_that_cannot_be_read_is_named_and_stops_only_a_command_that_named_its_column(
    load, cells, told
):
    load(MARY)
    file = f"{HEAD}00417,Mary Kamau,{cells}\n9,New,,,,\n"
    name = told.split()[0]
    with pytest.raises(CommandError, match=f"Row 2: {name}: .* Nothing was imported"):
        load(file, f"--{name}-column={name}")
    said = load(file)
    assert f"Row 2, {told}" in said and "1 new" in said and details() == HELD


@pytest.mark.parametrize(
    "columns",
    [
        "Phone\n00417,Mary Kamau,yes\n417,B,",
        "Phone,phone\n00417,Mary Kamau,0733123456,",
        "lat\n00417,Mary Kamau,3",
    ],
)
def test_a_column_that_is_not_plainly_ours_is_ignored(load, columns):
    load(MARY)
    assert "Columns that are ignored" in load(f"code,name,{columns}\n") and details() == HELD


def test_a_workbooks_formats_add_zeros_and_hide_no_digits(load):
    book = openpyxl.Workbook()
    book.active.append(HEAD.strip().split(","))
    book.active.append(["00417", "Mary", 254712345678, 990011, -1.1234, 36.6])
    book.active.append(["417", "Hill", None, 1234567890123456789])
    for place, code in {"C2": "0.00E+00", "D2": "00000000", "E2": "0.0"}.items():
        book.active[place].number_format = code
    assert "Row 3, account is left out" in load(workbooks.saved(book))
    assert (details(), details("417")[1]) == (("+254712345678", "00990011", -1.1234, 36.6), "")


@pytest.mark.parametrize("locale", ["en", "fr"])
@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_the_export_imports_back_unchanged(ada, load, settings, kind, locale):
    settings.SITE_LOCALE = locale
    load(MARY + "1,A,+256772123456,12345678901234567890,0.00005,-0.125\n2,B,,=1+1,36.6N,1.1W\n")
    export = b"".join(ada.get(f"/ops/setup/sources/?export={kind}").streaming_content)
    assert load(export).splitlines()[-1] == "0 new, 0 changed, 5 unchanged" and "left out" not in load(export)
    Source.objects.exclude(code="2").update(phone="", account="", latitude=None, longitude=None)
    load(export)
    assert (details(), details("1")) == (HELD, ("+256772123456", "12345678901234567890", 0.00005, -0.125))


def test_a_site_with_no_details_exports_no_columns_for_them(ada):
    export = b"".join(ada.get("/ops/setup/sources/?export=csv").streaming_content)
    assert export.decode("utf-8-sig").splitlines()[0] == "code,name,area,active"


def test_the_preview_shows_details_and_what_is_left_out(ada):
    address = uploaded(ada, b"code,name,Cell,Account No\n00417,Mary Kamau,0712345678,1E+11\n")
    assert form_in(ada.get(address), "account")["account"] == "Account No"
    page = ada.get(f"{address}?phone=Cell&account=Account+No")
    assert "<ins>+254712345678</ins>" in page.text and "account: 1E+11 was rounded" in page.text
    ada.send(form_in(page))
    assert details() == ("+254712345678", "", None, None)
    assert "both the latitude and the longitude" in ada.get(f"{address}?latitude=Cell").text


def test_items_that_were_stored_without_details_are_written_and_clear_none(load):
    load(MARY)
    items = [
        {"code": "00417", "name": "M"},
        {"code": "9", "name": "N", "area": "", "active": True, "origin": ""},
    ]
    jobs.run(jobs.Work(source_import.WRITE, items, Act(None, timezone.now()), subject=source_import.ALL))
    assert (details(), details("9")) == (HELD, ("", "", None, None))
    assert Source.objects.get(code="00417").name == "M"


def test_each_change_of_an_account_is_in_the_activity_log_with_both_values(ada, load):
    load(MARY), load(MARY.replace("00990011", "0077")), load(MARY.replace("00990011", "0077"))
    ada.send(page_of(ada) | {"account": ""})
    log = ada.get("/ops/activity/").text
    for change in ("— → 00990011, by an import", "00990011 → 0077, by an import", "0077 → —"):
        assert log.count(f"Mary Kamau (00417): account {change}") == 1


def test_the_page_reads_details_and_a_form_without_them_keeps_them(ada):
    typed = {"phone": "0712 345678", "account": "00990011", "latitude": "1,1 S", "longitude": "36,6"}
    wrong = ada.send(page_of(ada) | typed | {"phone": "07", "account": "1E+11", "longitude": ""})
    assert wrong.status_code == 422 and form_in(wrong)["latitude"] == "1,1 S"
    assert all(told in wrong.text for told in ("in Kenya", "was rounded", "Give both"))
    ada.send(form_in(wrong) | typed)
    ada.send(page_of(ada))
    assert (details(), Event.objects.count()) == (HELD, 1)
    form = page_of(ada) | {"name": "Mary K."}
    for name in typed:
        del form[name]
    assert ada.send(form).status_code == 303 and details() == HELD


def test_an_admin_sets_the_country_and_a_form_without_it_keeps_it(ada, load, settings):
    settings.TIME_ZONE = "UTC"
    file = "code,name,phone\n00417,Mary Kamau,0772123456\n"
    assert "needs a country" in load(file)
    ada.send(form_in(ada.get("/ops/setup/site/")) | {"country": "UG"})
    form = form_in(ada.get("/ops/setup/site/"))
    assert form.pop("country") == "UG" and ada.send(form).status_code == 303
    assert "1 changed" in load(file) and details()[0] == "+256772123456"
    ada.send(form_in(ada.get("/ops/setup/site/")) | {"country": ""})
    assert form_in(ada.get("/ops/setup/site/"))["country"] == ""


def test_an_account_reaches_no_collector(amina, load):
    load(MARY)
    record = amina.record()
    program = Client(headers={"Authorization": f"Bearer {command('add_api_key', 'amina').strip()}"})
    answers = [
        *map(amina.get, ["/records/", f"/records/{record.id}/", "/sources/?source=mary"]),
        *map(amina.get, ["/phone/catalog", "/phone/catalog?after="]),
        *map(program.get, ["/api/v1/sources", "/api/v1/records", f"/api/v1/records/{record.id}"]),
    ]
    for answer in answers:
        assert answer.status_code == 200 and "00990011" not in answer.text, answer.wsgi_request.path
        assert "00417" in answer.text, answer.wsgi_request.path
    assert "00990011" not in amina.get("/records/new/?source=00417").text
    assert "00417" not in amina.get("/sources/?source=00990011").text
