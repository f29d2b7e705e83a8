from __future__ import annotations

import hashlib
import uuid
from datetime import datetime, timedelta
from typing import Any, ClassVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.contrib.sessions.base_session import AbstractBaseSession
from django.db import models
from django.db.models.functions import Coalesce, Lower
from django.utils.translation import gettext_lazy as _

from accounts.folding import fold

RETRY_WITHIN = timedelta(minutes=2)


class Role(models.TextChoices):
    COLLECTOR = "collector", _("Collector")
    VIEWER = "viewer", _("Viewer")
    OPERATOR = "operator", _("Operator")
    ADMIN = "admin", _("Admin")


class Users(BaseUserManager["User"]):
    def named(self, username: str) -> models.QuerySet[User]:
        """However it is written. An early site may have several, and then the nearest comes first."""
        nearness = models.Case(
            models.When(username=username, then=0),
            models.When(lowered=Lower(models.Value(username)), then=1),
            default=2,
        )
        alike = self.filter(models.Q(folded_username=fold(username)) | models.Q(username=username))
        return alike.alias(lowered=Lower("username")).order_by(nearness, "id")

    def get_by_natural_key(self, username: str | None) -> User:
        return self.named(username or "")[:1].get()

    def who_may_collect(self) -> models.QuerySet[User]:
        """For a list that offers a collector. The disabled are in it, since their paper may come late."""
        return self.exclude(role=Role.VIEWER)

    def working_admins(self) -> models.QuerySet[User]:
        """Those who can sign in. An admin gets no QR code, so that takes a password."""
        admins = self.filter(role=Role.ADMIN, is_active=True)
        return admins.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX)


class User(AbstractBaseUser):
    # Records' ids derive from this, so it outlives renames and moves between databases.
    uuid = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)
    username = models.CharField(max_length=150, unique=True, validators=[UnicodeUsernameValidator()])
    # Not unique, since an early site may have twins. Adding and renaming look here, under the set-up lock.
    folded_username = models.TextField(default="", editable=False)
    name = models.CharField(max_length=150, blank=True)
    role = models.CharField(max_length=10, choices=Role.choices, default=Role.COLLECTOR)
    is_active = models.BooleanField(default=True)
    language = models.CharField(max_length=10, blank=True, help_text="Blank for the browser's own.")
    sign_in_epoch = models.PositiveIntegerField(default=0, help_text="Raising it ends every sign-in.")

    objects: ClassVar[Users] = Users()

    USERNAME_FIELD = "username"

    class Meta:
        ordering = ["username"]
        indexes = [models.Index(fields=["folded_username"], name="user_by_folded_name")]
        constraints = [
            models.UniqueConstraint(Lower("username"), name="user_name_unique_in_any_case"),
            models.CheckConstraint(condition=models.Q(role__in=Role.values), name="user_role_known"),
        ]

    def __str__(self) -> str:
        return self.name or self.username

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.folded_username = fold(self.username)
        super().save(*args, **kwargs)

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
    def is_viewer(self) -> bool:
        """Sees what an operator does, and changes nothing."""
        return self.role == Role.VIEWER

    @property
    def sees_everything(self) -> bool:
        """Every collector's records, and the console but for Set-up."""
        return self.is_operator or self.is_viewer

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


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


class SignInLinks(models.QuerySet["SignInLink"]):
    def usable(self, *, browser: str, now: datetime) -> SignInLinks:
        # If the answer is lost, the browser that spent it may ask again, briefly.
        again = models.Q(used_by=digest_of(browser), used_at__gt=now - RETRY_WITHIN)
        return self.filter(models.Q(used_at=None) | again, expires_at__gt=now)


class SignInLink(models.Model):
    """It works once. With no user, it makes the site's first admin."""

    digest = models.CharField(max_length=64, primary_key=True)
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    expires_at = models.DateTimeField()
    used_at = models.DateTimeField(null=True)
    used_by = models.CharField(max_length=64, blank=True)
    code_digest = models.CharField(max_length=64, blank=True)

    objects = SignInLinks.as_manager()

    def spend(self, *, browser: str, now: datetime) -> bool:
        """The database says who is first."""
        usable = SignInLink.objects.usable(browser=browser, now=now).filter(digest=self.digest)
        return bool(usable.update(used_at=Coalesce("used_at", now), used_by=digest_of(browser)))


class SignIn(AbstractBaseSession):
    """A session. It names its user, so that one query loads both."""

    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="+", db_index=False)

    @staticmethod
    def digest(key: str) -> str:
        """What is stored in place of the cookie's key, so that a backup signs nobody in."""
        return digest_of(key)[:40]  # The column's width.
