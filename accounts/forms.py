"""Signing in with a code, and changing a password. The words are ours: Django has no Swahili for some."""

from typing import Any

from axes.handlers.proxy import AxesProxyHandler
from django import forms
from django.contrib.auth import password_validation
from django.contrib.auth.signals import user_login_failed
from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts import codes, throttle
from accounts.models import User

_WEAK = {
    "password_too_short": _("Use 8 characters or more."),
    "password_too_similar": _("This is too similar to the username."),
    "password_too_common": _("This is too common, so it is easy to guess."),
    "password_entirely_numeric": _("Use letters too, not only digits."),
}


def check_strength(password: str, username: str) -> None:
    try:
        password_validation.validate_password(password, User(username=username))
    except ValidationError as error:
        said = (str(_WEAK.get(each.code or "", each.messages[0])) for each in error.error_list)
        raise ValidationError(" ".join(said)) from None


class CodeForm(forms.Form):
    code = forms.Field(required=False)

    def __init__(self, request: HttpRequest, **options: Any) -> None:
        super().__init__(**options)
        self.request = request

    def clean_code(self) -> str:
        code = codes.as_meant(self.cleaned_data["code"] or "")
        if len(code) != codes.LENGTH:  # A slip of the thumb, which is no guess and so is not counted.
            raise ValidationError(_("A code has 10 letters and digits. Check it."))
        who = {"username": throttle.ANY_CODE}
        if AxesProxyHandler.is_allowed(self.request, who):
            browser = self.request.META.get("CSRF_COOKIE", "")
            if user := codes.spend(code, browser=browser, now=timezone.now()):
                self.user = user
                vars(user)["backend"] = "django.contrib.auth.backends.ModelBackend"  # `login` asks for it.
                return code
            user_login_failed.send(__name__, credentials=who, request=self.request)
        else:
            vars(self.request)["axes_locked_out"] = True
        raise ValidationError(
            _("This code is wrong, used or too old. Check it, or ask the office for a new one.")
        )

    def get_user(self) -> User:
        return self.user


def _password(label: Any, autocomplete: str, **options: Any) -> forms.CharField:
    return forms.CharField(
        label=label,
        strip=False,
        widget=forms.PasswordInput({"autocomplete": autocomplete}),
        error_messages={"required": _("Fill this in.")},
        **options,
    )


class OwnPasswordForm(forms.Form):
    old_password = _password(_("Your password now"), "current-password")
    new_password1 = _password(
        _("New password"),
        "new-password",
        help_text=_("8 characters or more, not only digits, and not a common word or your username."),
    )
    new_password2 = _password(_("The same again"), "new-password")

    def __init__(self, user: User, **options: Any) -> None:
        super().__init__(**options)
        self.user = user

    def clean_old_password(self) -> None:
        if not self.user.check_password(self.cleaned_data["old_password"]):
            raise ValidationError(_("This is not your password. Type it again."))

    def clean_new_password1(self) -> str:
        password: str = self.cleaned_data["new_password1"]
        check_strength(password, self.user.username)
        return password

    def clean_new_password2(self) -> None:
        if self.cleaned_data["new_password2"] != self.data.get("new_password1"):
            raise ValidationError(_("Type the same password twice."))

    def save(self) -> None:
        self.user.set_password(self.cleaned_data["new_password1"])
        self.user.save(update_fields=["password"])  # An admin may be changing the rest.
