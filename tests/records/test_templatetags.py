"""The components, and the templates that use them."""

from types import SimpleNamespace

import pytest
from django import forms
from django.conf import settings
from django.template import engines
from pytest_django.asserts import assertInHTML

from records.templatetags.display import gaps


def rendered(source, **context):
    return engines["django"].from_string(source).render(context)


@pytest.mark.parametrize(
    "source",
    [
        "{% state text text %}",
        "{% table text %}{{ text }}{% endtable %}",
        "{% control text text hint=text error=text %}<input {% named text %}>{% endcontrol %}",
        "{% banner text role=text %}{{ text }}{% endbanner %}",
        "{% fact text %}{{ text }}{% endfact %}",
        "{% placeholder %}{{ text }}{% endplaceholder %}",
    ],
)
def test_text_is_escaped_once(source):
    html = rendered(source, text='"<b>')
    assert "&quot;&lt;b&gt;" in html and "<b>" not in html and "&amp;" not in html


def test_a_forms_field_is_described_by_its_hint_and_its_error():
    class Form(forms.Form):
        code = forms.CharField(help_text="Permanent", error_messages={"required": "Give a <code>."})

    html = rendered('{% include "_fields.html" %}', form=Form({}))
    assert 'aria-describedby="id_code_helptext id_code_error"' in html and 'class="control wrong"' in html
    assertInHTML('<label for="id_code">Code <small id="id_code_helptext">Permanent</small></label>', html)
    assertInHTML('<p class="error" id="id_code_error">Give a &lt;code&gt;.</p>', html)


def test_a_fact_keeps_the_line_breaks_of_its_value_and_none_of_the_templates():
    assert "<dd>one\ntwo</dd>" in rendered('{% fact "Note" %}\n  {{ note }}\n{% endfact %}', note="one\ntwo")


def test_only_the_first_five_gaps_are_named():
    runs = [(1, 1), (3, 5), (7, 7), (9, 9), (11, 11), (13, 13)]
    assert gaps(SimpleNamespace(gaps=runs[:5])) == "entry no. 1, 3–5, 7, 9, 11 never arrived"
    assert gaps(SimpleNamespace(gaps=runs)) == "entry no. 1, 3–5, 7, 9, 11, … never arrived"


def test_no_line_of_a_template_passes_120_characters():
    """djLint joins lines only up to that length, but leaves a longer one as it finds it."""
    paths = list((settings.ASSETS / "templates").rglob("*.html"))
    long = [(path.name, line) for path in paths for line in path.read_text().splitlines() if len(line) > 120]
    assert paths and long == []
