"""Sources are folded again, and phones fetch the catalog again, which now has merged sources' codes."""

import secrets
from typing import Any

from django.db import migrations

from accounts.folding import fold


def fold_again(apps: Any, editor: Any) -> None:
    sources, catalog = (
        apps.get_model("records", name).objects.using(editor.connection.alias)
        for name in ("Source", "Catalog")
    )
    rows = [
        (f" {fold(code)} \t {fold(name)} \t {fold(area)} ", id)
        for id, code, name, area in sources.values_list("id", "code", "name", "area")
    ]
    with editor.connection.cursor() as cursor:
        cursor.executemany("UPDATE records_source SET search_text = %s WHERE id = %s", rows)
    catalog.update(version=secrets.randbits(50))


class Migration(migrations.Migration):
    dependencies = [("records", "0008_refused_content")]
    operations = [migrations.RunPython(fold_again)]
