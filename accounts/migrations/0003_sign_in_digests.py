"""Store each sign-in under its key's digest. The cookie still finds it, so nobody is signed out."""

import hashlib
from typing import Any

from django.db import migrations


def digest_keys(apps: Any, editor: Any) -> None:
    sign_ins = apps.get_model("accounts", "SignIn").objects.using(editor.connection.alias)
    for key in list(sign_ins.values_list("session_key", flat=True)):
        sign_ins.filter(session_key=key).update(session_key=hashlib.sha256(key.encode()).hexdigest()[:40])


class Migration(migrations.Migration):
    dependencies = [("accounts", "0002_folded_names_and_codes")]
    operations = [migrations.RunPython(digest_keys)]
