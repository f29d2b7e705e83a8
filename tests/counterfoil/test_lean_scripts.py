import gzip
import re

from django.conf import settings
from django.templatetags.static import static
from django.test import Client

from counterfoil.lean_scripts import without_comments

SCRIPTS = sorted((settings.ASSETS / "static/js").rglob("*.js"))


def test_only_whole_lines_of_comment_go_and_every_line_keeps_its_number():
    kept = b'/** @type {A} */ (a).go("//x", "/* y */"); /* z */\nb(); // Why.\n'
    assert without_comments(b"// One.\n  /** Two\n   * three. */\n" + kept) == b"\n\n\n" + kept


def test_no_script_has_a_string_of_several_lines_which_could_be_taken_for_a_comment():
    lines = (line for path in SCRIPTS for line in without_comments(path.read_bytes()).splitlines())
    assert [line for line in lines if re.sub(rb'"[^"]*"', b"", line).count(b"`") % 2] == []


def test_a_script_is_sent_lean_and_may_be_kept(settings, db):
    ours, whitenoise = "counterfoil.lean_scripts.middleware", "whitenoise.middleware.WhiteNoiseMiddleware"
    settings.MIDDLEWARE = [ours, whitenoise]
    answer = Client().get(static("js/phone/form.js"))
    sent = answer.getvalue()
    assert (b"class RecordForm" in sent, b"// The record form" in sent) == (True, False)
    assert (int(answer["Content-Length"]), "immutable" in answer["Cache-Control"]) == (len(sent), True)


def test_a_stylesheet_is_sent_lean_and_with_no_padding(settings, db):
    ours, whitenoise = "counterfoil.lean_scripts.middleware", "whitenoise.middleware.WhiteNoiseMiddleware"
    settings.MIDDLEWARE = ["counterfoil.middleware.Compression", ours, whitenoise]
    sent = Client().get(static("round.css"), headers={"Accept-Encoding": "gzip"}).getvalue()
    assert not sent[3] & gzip.FNAME
    assert b"\ndisplay: none;" in gzip.decompress(sent) and b"/*" not in gzip.decompress(sent)
