import hashlib
import re
import secrets


def new_secret() -> str:
    return f"cf_{secrets.token_hex(24)}"


def is_secret(text: str) -> bool:
    return bool(re.fullmatch("cf_[0-9a-f]{48}", text))


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
