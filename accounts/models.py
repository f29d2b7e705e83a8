from __future__ import annotations

import uuid
from typing import ClassVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.contrib.sessions.base_session import AbstractBaseSession
from django.db import models
from django.db.models.functions import Lower
from django.utils.translation import gettext_lazy as _


class Role(models.TextChoices):
    COLLECTOR = "collector", _("Collector")
    OPERATOR = "operator", _("Operator")
    ADMIN = "admin", _("Admin")


class Users(BaseUserManager["User"]):
    def named(self, username: str) -> models.QuerySet[User]:
        """Phones capitalise the first letter unasked, so case does not count."""
        return self.alias(folded=Lower("username")).filter(folded=Lower(models.Value(username)))

    def get_by_natural_key(self, username: str | None) -> User:
        return self.named(username or "").get()


class User(AbstractBaseUser):
    # Records' ids derive from this, so it outlives renames and moves between databases.
    uuid = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)
    username = models.CharField(max_length=150, unique=True, validators=[UnicodeUsernameValidator()])
    name = models.CharField(max_length=150, blank=True)
    role = models.CharField(max_length=10, choices=Role.choices, default=Role.COLLECTOR)
    is_active = models.BooleanField(default=True)
    language = models.CharField(max_length=10, blank=True, help_text="Blank for the browser's own.")
    sign_in_epoch = models.PositiveIntegerField(default=0, help_text="Raising it ends every sign-in.")

    objects: ClassVar[Users] = Users()

    USERNAME_FIELD = "username"

    class Meta:
        ordering = ["username"]
        constraints = [
            models.UniqueConstraint(Lower("username"), name="user_name_unique_in_any_case"),
            models.CheckConstraint(condition=models.Q(role__in=Role.values), name="user_role_known"),
        ]

    def __str__(self) -> str:
        return self.name or self.username

    def get_session_auth_hash(self) -> str:
        return f"{super().get_session_auth_hash()}.{self.sign_in_epoch}"

    @property
    def label(self) -> str:
        """For wherever one person must be chosen, or told from a namesake."""
        return f"{self.name} ({self.username})" if self.name not in ("", self.username) else self.username

    @property
    def is_operator(self) -> bool:
        return self.role in (Role.OPERATOR, Role.ADMIN)

    @property
    def is_admin(self) -> bool:
        return self.role == Role.ADMIN


class ApiKey(models.Model):
    """It has its user's rights and shares their idempotency keys, so it can be replaced freely."""

    user = models.ForeignKey(User, models.PROTECT, related_name="api_keys")
    name = models.CharField(max_length=100)
    # The secret is long and random, so a fast hash is enough.
    digest = models.CharField(max_length=64)
    created_at = models.DateTimeField()
    last_used_at = models.DateTimeField(null=True, blank=True)
    revoked_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["digest"], name="api_key_once_per_secret")]


class SignInLink(models.Model):
    """It works once. With no user, it makes the site's first admin."""

    digest = models.CharField(max_length=64, primary_key=True)
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    expires_at = models.DateTimeField()
    used_at = models.DateTimeField(null=True)
    used_by = models.CharField(max_length=64, blank=True)


class SignIn(AbstractBaseSession):
    """A session. It names its user, so that one query loads both."""

    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="+", db_index=False)
