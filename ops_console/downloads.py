"""Files for a person to save. A list's own address, with ?export=csv or xlsx, gives its rows as one."""

import gzip
import re
import tempfile
from contextlib import ExitStack, closing
from dataclasses import replace
from typing import IO

from django.forms import BaseForm
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase
from django.utils import timezone
from django.utils.translation import gettext as _

from records.sheets import geojson, writer
from records.sheets.writer import Export
from records.web import share

CONTENT_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "geojson": "application/geo+json",
}


def download(
    request: HttpRequest, export: Export, filter: BaseForm | None = None, *, placed: bool = False
) -> HttpResponseBase:
    """`filter` is the form that chose the rows. If it was not understood there is no file.

    The rows are read in the export's turn, so they should come from a generator. Those that can be
    `placed` are offered as GeoJSON too.
    """
    if filter is not None and not filter.is_valid():
        return refusal(filter)
    kind = request.GET["export"]
    if kind in ("csv", "xlsx") or (placed and kind == "geojson"):
        return _exported(request, export, kind)
    known = _("The formats are geojson, csv and xlsx.") if placed else _("The formats are csv and xlsx.")
    return _nothing_exported([known])


@share.heavy
def _exported(request: HttpRequest, export: Export, kind: str) -> HttpResponseBase:
    name = f"{export.name}-{timezone.localdate()}.{kind}"
    with ExitStack() as unless_sent, closing(share.watched(request, export.rows)) as rows:
        file = unless_sent.enter_context(tempfile.TemporaryFile())
        if kind == "xlsx":
            writer.xlsx(replace(export, rows=rows), file)
        else:
            texts = writer.csv_for_people if kind == "csv" else geojson.features
            file.writelines(text.encode() for text in texts(replace(export, rows=rows)))
        unless_sent.pop_all()
    return attachment(request, file, name, CONTENT_TYPES[kind], compress=kind != "xlsx")


def attachment(
    request: HttpRequest, file: IO[bytes], name: str, content_type: str, *, compress: bool = False
) -> FileResponse:
    """Send a finished file, and close it. Call it from a function that is `share.heavy`."""
    file.seek(0)
    headers = {}
    if compress and re.search(r"\bgzip\b", request.headers.get("Accept-Encoding", "")):
        file, headers = _compressed(request, file), {"Content-Encoding": "gzip"}
    return FileResponse(file, as_attachment=True, filename=name, content_type=content_type, headers=headers)


def _compressed(request: HttpRequest, file: IO[bytes]) -> IO[bytes]:
    with file, ExitStack() as unless_sent:
        packed = unless_sent.enter_context(tempfile.TemporaryFile())
        with gzip.GzipFile("", "wb", compresslevel=4, fileobj=packed) as packer:
            while block := file.read(2**20):
                share.check(request)
                packer.write(block)
        unless_sent.pop_all()
    packed.seek(0)
    return packed


def refusal(filter: BaseForm) -> HttpResponse:
    return _nothing_exported([f"{field.label}: {error}" for field in filter for error in field.errors])


def _nothing_exported(causes: list[str]) -> HttpResponse:
    """Plain text, which reads as well in a script's log as in a browser."""
    lines = [_("Nothing was exported."), *causes, ""]
    return HttpResponse("\n".join(lines), "text/plain; charset=utf-8", status=400)
