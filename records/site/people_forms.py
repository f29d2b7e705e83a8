"""What a person's details and password may be."""

from copy import copy
from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _

from accounts.folding import fold
from accounts.forms import check_strength
from accounts.models import Role, User
from records.catalog.setup import PasswordField, SetupForm, Typed

MOST_PEOPLE = 500


class PasswordForm(SetupForm, forms.ModelForm):
    """For a change to a person that sends none of their details."""

    password = PasswordField(
        label=_("New password"),
        help_text=_("Empty leaves it. A new one signs them out everywhere"),
        required=False,
    )

    class Meta:
        model = User
        fields: list[str] = []

    def __init__(self, typed: Typed | None, person: User) -> None:
        # A copy, since a model form assigns to its instance as it validates.
        super().__init__(typed, instance=copy(person), initial={"disabled": not person.is_active})

    def clean_password(self) -> str:
        return _strong(self.cleaned_data["password"], self.instance.username)


def _strong(password: str, username: str) -> str:
    if password:
        check_strength(password, username)
    return password


class UsernameField(forms.CharField):
    def __init__(self, **options: Any) -> None:
        rule = UnicodeUsernameValidator(message=_("A valid username has only letters, digits and . - _ @ +"))
        super().__init__(max_length=150, validators=[rule], **options)

    def to_python(self, value: Any) -> str:
        return str(User.normalize_username(super().to_python(value) or ""))


def _free(username: str, *, taken: bool) -> str:
    if taken:
        raise ValidationError(_("There is already a user named %(name)s."), params={"name": username})
    return username


class NewcomerForm(SetupForm):
    """Everyone who is added passes this, whether from a list, a command or the first admin's link.

    A model form would ask the database about each constraint, for up to 500 people, under the lock.
    """

    username = UsernameField()
    name = forms.CharField(max_length=150, required=False)
    role = forms.ChoiceField(choices=Role.choices)
    password = PasswordField(required=False)

    def __init__(self, typed: Typed, folded_usernames: set[str]) -> None:
        super().__init__(typed)
        self.taken = folded_usernames

    def clean_username(self) -> str:
        username: str = self.cleaned_data["username"]
        return _free(username, taken=fold(username) in self.taken)

    def clean_password(self) -> str:
        return _strong(self.cleaned_data["password"], self.cleaned_data.get("username", ""))


class PersonForm(PasswordForm):
    username = UsernameField(label=_("Username"), help_text=_("Their records and sign-ins stay theirs"))
    language = forms.ChoiceField(
        label=_("Language"), choices=[("", _("As their phone is set")), *settings.LANGUAGES], required=False
    )
    disabled = forms.BooleanField(
        label=_("Disabled"), help_text=_("They cannot sign in, and their API keys stop"), required=False
    )

    class Meta(PasswordForm.Meta):
        fields = ["name", "role", "language"]

    def __init__(self, typed: Typed | None, person: User) -> None:
        super().__init__(typed, person)
        self.initial["username"] = person.username

    def clean_username(self) -> str:
        username: str = self.cleaned_data["username"]
        if username == self.instance.username:  # One of an early site's twins may keep theirs.
            return username
        return _free(username, taken=User.objects.named(username).exclude(id=self.instance.id).exists())


class PeopleForm(SetupForm):
    people = forms.CharField(
        label=_("People"),
        help_text=_("One on each line. A name, or: username, name"),
        widget=forms.Textarea({"rows": 6, "placeholder": "Amina Wanjiru\nbk, Brian Kiptoo"}),
    )
    role = forms.ChoiceField(label=_("Role"), choices=Role.choices)
    password = PasswordField(
        label=_("Password"), help_text=_("For one person. Collectors can use a QR code"), required=False
    )

    def clean(self) -> dict[str, Any]:
        count = sum(bool(line.strip()) for line in self.cleaned_data.get("people", "").splitlines())
        if count > MOST_PEOPLE:
            self.add_error("people", _("List from 1 to 500 people."))
        if count > 1 and self.cleaned_data.get("password"):
            self.add_error("password", _("A password is for one person. Leave it empty, and use QR codes."))
        return self.cleaned_data


class FirstAdminForm(SetupForm):
    name = forms.CharField(label=_("Your name"), required=False)
    people = forms.CharField(label=_("Username"))
    password = PasswordField(label=_("Password"), help_text=_("8 characters or more"))
    again = PasswordField(label=_("The same again"), required=False)

    def clean(self) -> dict[str, Any]:
        if "password" in self.cleaned_data and self.cleaned_data["password"] != self.cleaned_data.get(
            "again"
        ):
            self.add_error("password", _("Type the same password twice."))
        return self.cleaned_data
