"""A workbook with the cells that are easy to misread.

The files in `saved` are this one as LibreOffice saves it. To make them again, write `formatted()` to
formatted.xlsx, and run `soffice --headless --convert-to xls --outdir saved formatted.xlsx`, then likewise
for ods and xlsx.
"""

import io
from datetime import date

import openpyxl

# What is stored, its format, and what is to be read.
CODES = [
    (417, "0####", "0417"),
    (417, "00000;@", "00417"),
    (417, r"000\-000", "000-417"),
    (417, '"F"0000', "F0417"),
    (418, r"[$-409]0000\A", "0418A"),
    (712345678, r"0000\ 000\ 000", "0712 345 678"),
    (254712345678, r"\+0", "+254712345678"),
    (254712345679, "General", "254712345679"),
    (1250, "#,##0.00", "1250"),
    (1.1, "0.00", "1.10"),
    ("x7", '"F"@', "Fx7"),
    ("007", "@", "007"),
]


def saved(book):
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def formatted():
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Farmers"
    for row in (["Farmers, 2025"], [], ["Code", "Name", "Area"]):
        sheet.append(row)
    for value, code, _shown in CODES:
        sheet.append([value, "José  Peña"])
        sheet.cell(sheet.max_row, 1).number_format = code
    sheet["C4"], sheet["C7"] = "Ngewa", "Limuru"
    sheet.merge_cells("C4:C6")
    spoiled = book.create_sheet("Spoiled")
    for row in (
        ["code", "name"],
        [1, "=1/0"],
        [2, "=NA()"],
        [date(2025, 3, 1), "A"],
        [4, '"'],
        [5, '="B"&1'],
    ):
        spoiled.append(row)
    hidden = book.create_sheet("Old")
    hidden.append(["code", "name"])
    hidden.sheet_state = "hidden"
    return saved(book)
