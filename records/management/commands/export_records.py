from typing import Any

from records.management.exports import ExportCommand
from records.models import Record
from records.reports import exports
from records.sheets import geojson
from records.sheets.writer import Export


class Command(ExportCommand):
    help = "Write the live records on standard output."
    formats = ExportCommand.formats | {"geojson": geojson.features}

    def export(self, options: dict[str, Any]) -> Export:
        return exports.records(Record.objects.live())
