import gzip
import re

import brotli
import pytest
from django.conf import settings
from django.templatetags.static import static
from django.test import Client

SCRIPTS = sorted((settings.ASSETS / "static/js").rglob("*.js"))


@pytest.fixture
def fetch(settings, db):
    ours, whitenoise = "counterfoil.lean_scripts.middleware", "whitenoise.middleware.WhiteNoiseMiddleware"
    settings.MIDDLEWARE = ["counterfoil.middleware.Compression", ours, whitenoise]
    return lambda name, takes="": Client().get(static(name), headers={"Accept-Encoding": takes})


def test_no_script_nests_one_template_string_in_another_which_rjsmin_would_misread():
    lines = (line for path in SCRIPTS for line in path.read_text(encoding="utf-8").splitlines())
    assert [line for line in lines if re.search(r"\$\{(?:[^{}`]|\{[^{}`]*\})*(`|$)", line)] == []


def test_a_script_is_sent_lean_and_may_be_kept(fetch):
    answer = fetch("js/phone/form.js")
    sent = answer.getvalue()
    assert (b"class RecordForm" in sent, b"// The record form" in sent) == (True, False)
    assert (int(answer["Content-Length"]), "immutable" in answer["Cache-Control"]) == (len(sent), True)


def test_a_stylesheet_is_sent_lean_and_with_no_padding(fetch):
    sent = fetch("round.css", "gzip").getvalue()
    assert not sent[3] & gzip.FNAME
    assert b"display:none" in gzip.decompress(sent) and b"/*" not in gzip.decompress(sent)


@pytest.mark.parametrize(
    ("takes", "coding", "decode"),
    [("gzip, deflate, br, zstd", "br", brotli.decompress), ("gzip, br;q=0", "gzip", gzip.decompress)],
)
def test_brotli_goes_only_to_a_browser_that_takes_it(fetch, takes, coding, decode):
    answer = fetch("js/page.js", takes)
    assert (answer["Content-Encoding"], answer["Vary"]) == (coding, "Accept-Encoding")
    assert decode(answer.getvalue()) == fetch("js/page.js").getvalue()
