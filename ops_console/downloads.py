"""A list's own address, with ?export=csv or xlsx, gives the same rows as a file."""

import tempfile

from django.forms import BaseForm
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _

from records.sheets import writer
from records.sheets.writer import Export


def download(request: HttpRequest, export: Export, filter: BaseForm | None = None) -> HttpResponseBase:
    """`filter` is the form that chose the rows. If it was not understood there is no file."""
    if filter is not None and not filter.is_valid():
        return refusal(filter)
    kind = request.GET["export"]
    name = f"{export.name}-{timezone.localdate()}.{kind}"
    if kind == "csv":
        headers = {"Content-Disposition": content_disposition_header(True, name)}
        return StreamingHttpResponse(
            writer.csv_for_people(export), "text/csv; charset=utf-8", headers=headers
        )
    if kind != "xlsx":
        return _nothing_exported([_("The formats are csv and xlsx.")])
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    writer.xlsx(export, file)
    file.seek(0)
    workbook = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
    return FileResponse(file, as_attachment=True, filename=name, content_type=workbook)


def refusal(filter: BaseForm) -> HttpResponse:
    return _nothing_exported([f"{field.label}: {error}" for field in filter for error in field.errors])


def _nothing_exported(causes: list[str]) -> HttpResponse:
    """Plain text, which reads as well in a script's log as in a browser."""
    lines = [_("Nothing was exported."), *causes, ""]
    return HttpResponse("\n".join(lines), "text/plain; charset=utf-8", status=400)
