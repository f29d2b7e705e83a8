"""What a person does at the desk of a real site, by its pages alone."""

import io

import openpyxl
from playwright.sync_api import expect

from tests.helpers import PASSWORD, rows_of
from tools.site import eventually


def arrived(page):
    """Forms are sent by a script, and the page that they leave looks much like the one that comes."""
    page.wait_for_load_state()
    expect(page.locator(".htmx-request, .htmx-swapping, .htmx-settling")).to_have_count(0)


def follow(page, *links):
    for name in links:
        link = page.get_by_role("link", name=name, exact=True).first
        page.goto(link.evaluate("link => link.href"))


def fill_in(page, **values):
    for name, value in values.items():
        control = page.locator(f"main [name={name}]").last
        if control.evaluate("control => control.tagName") == "SELECT":
            control.select_option(value)
        else:
            control.fill(str(value))


def send(page, button, answer, /, **values):
    """Fill a form in, press its button, and wait for a new page that has the answer."""
    fill_in(page, **values)
    page.locator("main").evaluate("main => main.dataset.left = 'yes'")
    page.get_by_role("button", name=button).first.click()
    expect(page.locator("main:not([data-left])")).to_contain_text(answer)
    arrived(page)


def add_person(page, line, role):
    follow(page, "People")
    send(page, "Add", "Added.", people=line, role=role, password="" if role == "collector" else PASSWORD)


def upload(page, title, *rows):
    """A generated workbook as a clerk keeps one, with a title above its headings."""
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in ([title], [], *rows):
        book.active.append(row)
    book.save(file)
    page.set_input_files("#file", {"name": f"{title}.xlsx", "mimeType": "", "buffer": file.getvalue()})
    send(page, "Preview", f"Import {title}.xlsx")


def choose_type(page, code):
    page.select_option("#usual_type", code)
    expect(page.get_by_role("button", name="Import all")).to_be_enabled()
    arrived(page)


def reload_until(page, text, *, shown=True):
    def has_come():
        return bool(page.get_by_text(text).count()) == shown

    eventually(lambda: has_come() or (page.reload() and has_come()), pause=0.3)


def finished(page):
    """A long action goes on behind its page."""
    reload_until(page, "It goes on if you leave", shown=False)


def payment_list(page):
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV for a bank").click()
    rows = rows_of(download.value.path().read_text(encoding="utf-8-sig"))
    columns = ("source", "account", "earned", "adjustments", "brought_forward", "to_pay")
    return [" ".join(row[name] for name in columns) for row in rows]
