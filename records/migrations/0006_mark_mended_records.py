"""A record that the office mended before recording it is marked as corrected, as later ones are."""

import json
from typing import Any

from django.db import migrations


def mark(apps: Any, editor: Any) -> None:
    disputes, records = (
        apps.get_model("records", name).objects.using(editor.connection.alias)
        for name in ("Dispute", "Record")
    )
    recorded = disputes.filter(decision="record", result__corrected=False).select_related("result")
    for dispute in list(recorded):
        record, typed = dispute.result, json.loads(dispute.submitted)
        read = ("type_id", "source_id", "quantity", "collected_at")
        differs = any(getattr(dispute, name) != getattr(record, name) for name in read) or any(
            typed.get(name, "") != getattr(record, name) for name in ("reference", "note")
        )
        if differs and dispute.decided_by_id != dispute.collector_id:
            records.filter(id=record.id).update(corrected=True, reason=record.reason or dispute.reason)


class Migration(migrations.Migration):
    dependencies = [("records", "0005_fewer_indexes")]
    operations = [migrations.RunPython(mark)]
