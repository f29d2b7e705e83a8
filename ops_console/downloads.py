"""A list's own address, with ?export=csv or xlsx, gives the same rows as a file."""

import tempfile

from django.core.exceptions import BadRequest
from django.http import FileResponse, HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header

from records.sheets import writer
from records.sheets.writer import Export


def download(request: HttpRequest, export: Export) -> HttpResponseBase:
    kind = request.GET["export"]
    name = f"{export.name}-{timezone.localdate()}.{kind}"
    if kind == "csv":
        headers = {"Content-Disposition": content_disposition_header(True, name)}
        return StreamingHttpResponse(
            writer.csv_for_people(export), "text/csv; charset=utf-8", headers=headers
        )
    if kind != "xlsx":
        raise BadRequest("No such format.")
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    writer.xlsx(export, file)
    file.seek(0)
    workbook = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
    return FileResponse(file, as_attachment=True, filename=name, content_type=workbook)
