"""Django's database sessions, with the user loaded in the same query."""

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


class SessionStore(db.SessionStore):
    user: User | None = None

    @classmethod
    def get_model_class(cls) -> type[SignIn]:
        return SignIn

    def create_model_instance(self, data: dict[str, Any]) -> Any:
        sign_in: Any = super().create_model_instance(data)
        sign_in.user_id = data.get(SESSION_KEY)
        return sign_in

    def load(self) -> dict[str, Any]:
        key, now = str(self.session_key), sql.stored(SignIn, "expire_date", timezone.now())
        for self.user, data in _WITH_USER(key, now) if key.isalnum() else ():
            return dict(self.decode(data))
        return super().load()  # It finds none either, and forgets the key.
