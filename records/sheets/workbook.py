"""The rows of a workbook, from the program in `workbooks`, as it reads them."""

import json
import shutil
import signal
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Generator
from typing import IO

from django.utils.translation import gettext as _

from records.sheets.cells import Formatted
from records.sheets.limits import Limits, Unreadable
from records.sheets.workbooks import TOO_BIG

SIGNATURES = (b"PK\3\4", b"\xd0\xcf\x11\xe0")


def rows(file: IO[bytes], limits: Limits) -> Generator[tuple[str, int, list[str]], None, None]:
    """Those that hold something, each with its sheet's name and its number."""
    _check_unpacked_size(file, limits)
    program = [sys.executable, "-P", "-m", "records.sheets.workbooks", str(limits.seconds)]
    with tempfile.TemporaryFile() as copy:
        file.seek(0)
        shutil.copyfileobj(file, copy)
        copy.seek(0)
        with subprocess.Popen(
            program, stdin=copy, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as child:
            try:
                for line in child.stdout or ():
                    if line.endswith(b"\n"):  # One that was stopped may leave half a line.
                        yield _row(line)
                if status := child.wait():
                    raise _too_big() if status in (TOO_BIG, -signal.SIGKILL) else _damaged()
            finally:
                child.kill()


def _row(line: bytes) -> tuple[str, int, list[str]]:
    sheet, number, cells = json.loads(line)
    return sheet, number, [cell if isinstance(cell, str) else Formatted(*cell) for cell in cells]


def _check_unpacked_size(file: IO[bytes], limits: Limits) -> None:
    file.seek(0)
    if file.read(2) != b"PK":
        return
    try:
        with zipfile.ZipFile(file) as archive:
            size = sum(part.file_size for part in archive.infolist())  # No part is read beyond this.
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise _damaged() from None
    if size > limits.unpacked_megabytes * 2**20:
        raise Unreadable(_("The workbook unpacks to more than %(n)s MB.") % {"n": limits.unpacked_megabytes})


def _too_big() -> Unreadable:
    return Unreadable(_("The workbook takes too much time or memory to read. Save the table as CSV."))


def _damaged() -> Unreadable:
    return Unreadable(
        _("The workbook is damaged, has a password, or is not plain xlsx, xls or ods. Save the table as CSV.")
    )
