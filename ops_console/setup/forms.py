"""Forms that only ask a question. Those that validate a change are beside its rule, for commands too."""

from django import forms
from django.utils.translation import gettext_lazy as _

from records.catalog.setup import SetupForm


class MergeForm(SetupForm):
    into = forms.CharField(label=_("Code of the source to keep"))


class UploadForm(SetupForm):
    file = forms.FileField(
        label=_("File"),
        help_text=_("Up to 20 MB and 100,000 rows"),
        widget=forms.FileInput({"required": True}),
    )
