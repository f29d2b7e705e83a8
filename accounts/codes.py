"""The code on a QR card, for typing where a link cannot be opened, as in an iPhone's installed app."""

from datetime import datetime

from django.utils.crypto import salted_hmac

from accounts.folding import fold
from accounts.models import Role, SignInLink, User

LENGTH = 10  # 50 bits. It lasts two hours, and wrong ones are throttled.
_ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
_MISREAD = str.maketrans("OIL", "011")


def for_link(secret: str) -> str:
    code = "".join(_ALPHABET[byte % 32] for byte in salted_hmac("code", secret).digest()[:LENGTH])
    return f"{code[:5]}-{code[5:]}"


def as_meant(typed: str) -> str:
    return "".join(filter(str.isalnum, fold(typed))).upper().translate(_MISREAD)


def digest(code: str) -> str:
    """Keyed, since a plain hash of so short a code could be searched from a backup."""
    return salted_hmac("code digest", as_meant(code), algorithm="sha256").hexdigest()


def spend(code: str, *, browser: str, now: datetime) -> User | None:
    """Whom to sign in. It spends the link too: they are one sign-in."""
    links = SignInLink.objects.filter(
        code_digest=digest(code), user__is_active=True, user__role=Role.COLLECTOR
    )
    link = links.select_related("user").first()
    return link.user if link and link.spend(browser=browser, now=now) else None
