"""How names and codes are matched in a search."""

import unicodedata


def fold(text: str) -> str:
    """Without case or accents, for searching."""
    return "".join(c for c in unicodedata.normalize("NFKD", text.lower()) if not unicodedata.combining(c))
