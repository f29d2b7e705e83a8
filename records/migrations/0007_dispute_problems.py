"""Why content is held is kept as codes, so that each reader gets it in their language."""

import json
import re
from typing import Any

from django.db import migrations, models

# As they were stored.
SENTENCES = {
    "type": "Choose what was collected.",
    "type-retired": "%(name)s is no longer collected.",
    "source-empty": "Type the source's code.",
    "source-unnamed": "Type the source's name.",
    "source-unknown": "No source has this code. Check it, with any zeros at the start.",
    "source-retired": "%(name)s is retired. Ask the office.",
    "unlisted": "The source is not listed.",
    "two-ways": "%(typed)s can be read two ways. Type %(large)s or %(small)s, whichever you mean.",
    "digits": "Type the quantity in digits, as 0 or more.",
    "large": "That is too large. The most is 12 digits.",
    "whole": "Type a whole number.",
    "decimals": "Too many decimals. The most is %(decimals)s.",
    "time": "Type the date and time like 2025-03-30 14:05.",
    "future": "That time is in the future. Check the date.",
    "long": "Shorten this to %(longest)s characters.",
    "unstorable": "This holds a character that cannot be stored. Type it again.",
    "wrong-clock": "The phone's clock was wrong, so the time needs checking.",
    "lost-decision": "The server lost this in a restore, after the office had changed or held it.",
    "rescued": "It came from a rescue file.",
}
PATTERNS = {
    code: re.sub(r"%\\\((\w+)\\\)s", r"(?P<\1>.*)", re.escape(text)) for code, text in SENTENCES.items()
}


def encode(apps: Any, editor: Any) -> None:
    disputes = apps.get_model("records", "Dispute").objects.using(editor.connection.alias)
    for id, cause in list(disputes.exclude(kind="reported").exclude(cause="").values_list("id", "cause")):
        problems = [
            [code, found.groupdict()]
            for line in cause.splitlines()
            for code, pattern in PATTERNS.items()
            if (found := re.fullmatch(pattern, line))
        ]
        disputes.filter(id=id).update(problems=json.dumps(problems))


class Migration(migrations.Migration):
    dependencies = [("records", "0006_mark_mended_records")]
    operations = [
        migrations.AddField(
            "dispute",
            "problems",
            models.TextField(
                blank=True, help_text="What was not valid, as JSON: each one's code and values."
            ),
        ),
        migrations.RunPython(encode),
    ]
