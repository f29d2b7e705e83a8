"""Keys, and the names that derive from them."""

import hashlib
import re
import secrets
from typing import Protocol
from uuid import UUID, uuid5

_ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"  # Crockford's: no letter that is mistaken for a digit.
_PAIRS = [first + second for first in _ALPHABET for second in _ALPHABET]  # One for each ten bits.
_MISHEARD = str.maketrans("OIL", "011", "- ")


class Owner(Protocol):
    @property
    def uuid(self) -> UUID: ...


def new() -> str:
    return secrets.token_hex(16)


def is_valid(key: str) -> bool:
    return bool(re.fullmatch(r"[ -~]{1,255}", key))


def is_token(key: str) -> bool:
    """Whether a form could have carried this key."""
    return bool(re.fullmatch(r"[0-9a-f]{32}", key))


def receipt(key: str) -> str:
    """For a key that is new. One that is stored has its receipt beside it."""
    return _fnv_receipt(key) if is_token(key) else _sha_receipt(key)


def receipts(key: str) -> set[str]:
    """Those that may be stored for this key: rows are never rewritten, and early ones all have FNV's."""
    return {_fnv_receipt(key), _sha_receipt(key)}


def _fnv_receipt(key: str) -> str:
    """A phone can compute this on plain HTTP, where it has no SHA-256. It spreads only random keys well."""
    digest = 0xCBF29CE484222325
    for byte in key.encode():
        digest = (digest ^ byte) * 0x100000001B3 % 2**64
    return _spelt(digest)


def _sha_receipt(key: str) -> str:
    return _spelt(int.from_bytes(hashlib.sha256(key.encode()).digest()[:8]))


def _spelt(digest: int) -> str:
    """The top 40 of its 64 bits."""
    first, second, third, fourth = [_PAIRS[digest >> shift & 1023] for shift in (54, 44, 34, 24)]
    return f"{first}{second}-{third}{fourth}"


def receipt_as_heard(text: str) -> str:
    code = text.upper().translate(_MISHEARD)
    return f"{code[:4]}-{code[4:]}"


def record_id(collector: Owner, key: str) -> UUID:
    return uuid5(collector.uuid, f"record {key}")


def dispute_id(collector: Owner, key: str, fingerprint: str) -> UUID:
    return uuid5(collector.uuid, f"dispute {fingerprint} {key}")


def for_held(key: str, fingerprint: str) -> str:
    """The key of a record made from a conflict, whose own key is spent on the first content."""
    return hashlib.sha256(f"{fingerprint} {key}".encode()).hexdigest()[:32]


def for_button(token: str, button: str) -> str:
    """Buttons that share a form share its token, but each is an action of its own."""
    return uuid5(UUID(token), button).hex
