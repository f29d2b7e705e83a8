"""Keep text in a CSV file from being run as a formula, by an apostrophe in front of it."""

import re

# A spreadsheet that splits on another separator than ours disregards our quotation marks,
# so a cell can also start after any separator or line break in the text.
_SEPARATOR = re.compile(r"[,;\t\r\n]")
_CELL_START = rf'(?:^|{_SEPARATOR.pattern}"*)'
_SIGN = "[-=+@]"
_FORMULA = re.compile(rf"({_CELL_START}(?={_SIGN})|{_CELL_START} +(?==)|^(?=[\t\r]))")
_DISARMED = re.compile(rf"({_CELL_START} *)'(?={_SIGN})")
_PHONE_NUMBER = re.compile(r"\+[0-9][0-9 ]*")


def disarm(text: str) -> str:
    could_run = text.startswith(("=", "+", "-", "@", " ")) or _SEPARATOR.search(text)  # Far quicker to ask.
    return _FORMULA.sub(r"\1'", text) if could_run else text


def restore(text: str) -> str:
    return _DISARMED.sub(r"\1", text) if "'" in text else text


def is_phone_number(text: str) -> bool:
    """Like +254700000001: it starts as a formula does, but has nothing to run."""
    return bool(_PHONE_NUMBER.fullmatch(text))
