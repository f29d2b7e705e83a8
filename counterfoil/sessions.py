"""Django's database sessions, stored under a digest of the key, with the user loaded in the same query."""

import functools
from typing import Any

from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.backends import db
from django.utils import timezone

from accounts.models import SignIn, User
from records.db import sql

_WITH_USER = sql.Select(
    """FROM accounts_signin s LEFT JOIN accounts_user u ON u.id = s.user_id
    WHERE s.session_key = %s AND s.expire_date > %s""",
    also="s.session_data",
    u=User,
)


@functools.lru_cache(2048)
def _decoded(stored: str) -> dict[str, Any]:
    """Checking the signature is a twentieth of a save. The row is still read each time. Values are flat."""
    return SessionStore().decode(stored)


class SessionStore(db.SessionStore):
    user: User | None = None

    @classmethod
    def get_model_class(cls) -> type[SignIn]:
        return SignIn

    def create_model_instance(self, data: dict[str, Any]) -> Any:
        sign_in: Any = super().create_model_instance(data)
        sign_in.session_key = SignIn.digest(sign_in.session_key)
        sign_in.user_id = data.get(SESSION_KEY)
        return sign_in

    def load(self) -> dict[str, Any]:
        now = sql.stored(SignIn, "expire_date", timezone.now())
        digest = SignIn.digest(str(self.session_key))
        for self.user, data in _WITH_USER(digest, now):
            return dict(_decoded(data))
        self._session_key = None  # As every backend must, so that no one can choose their own key.
        return {}

    def exists(self, session_key: str) -> bool:
        return super().exists(SignIn.digest(session_key))

    def delete(self, session_key: str | None = None) -> None:
        if key := session_key or self.session_key:
            super().delete(SignIn.digest(key))
