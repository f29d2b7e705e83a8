"""Django's database sessions, with the user loaded in the same query."""

from types import SimpleNamespace
from typing import Any

from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.backends import db
from django.utils import timezone

from accounts.models import SignIn, User
from records.db import sql


class SessionStore(db.SessionStore):
    user: User | None = None

    @classmethod
    def get_model_class(cls) -> type[SignIn]:
        return SignIn

    def create_model_instance(self, data: dict[str, Any]) -> Any:
        sign_in: Any = super().create_model_instance(data)
        sign_in.user_id = data.get(SESSION_KEY)
        return sign_in

    def _get_session_from_db(self) -> Any:
        if not (
            str(self.session_key).isalnum() and (found := sql.sign_in(str(self.session_key), timezone.now()))
        ):
            self._session_key = None
            return None
        self.user = found[1]
        return SimpleNamespace(session_data=found[0])
