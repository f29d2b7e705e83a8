"""When two spellings are the same: for usernames, codes, names and searches.

static/js/phone/folding.js does the same, and tests/cases/folding.json holds both to it. People and sources
store their folded text, so a change here needs a migration that folds them again.
"""

import re
import unicodedata

# Letters that Unicode does not take apart, and those that keyboards write in two ways.
_PLAIN = str.maketrans(
    "øłđðħŧıŋɓɗƙƴɛɔςىیکةٱ‘’ʼʻ`′",
    "olddhtinbdkyeoσييكها''''''",
) | str.maketrans({"ß": "ss", "æ": "ae", "œ": "oe", "þ": "th"})
# Besides the format characters: a joiner, the Arabic stretch, Hangul fillers and variation selectors.
_UNSEEN = re.compile("[\u034f\u0640\u115f\u1160\u180b-\u180d\ufe00-\ufe0f\U000e0100-\U000e01ef]")


def fold(text: str) -> str:
    """Without case, accents or invisible characters, with one kind of apostrophe, digit and space."""
    if not text.isascii():
        # The acute goes first, since taking it apart would make it a space.
        apart = unicodedata.normalize("NFKD", text.replace("\u00b4", "'"))
        text = "".join(map(_plain, _UNSEEN.sub("", apart)))
    return " ".join(text.lower().translate(_PLAIN).split())


def _plain(character: str) -> str:
    # Indic vowel signs have no combining class, and stay: they are not accents but the word's vowels.
    if unicodedata.combining(character) or unicodedata.category(character) == "Cf":
        return ""
    return str(unicodedata.decimal(character, character))
