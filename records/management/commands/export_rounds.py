from typing import Any

from records.management.exports import ExportCommand
from records.rounds import listing
from records.sheets.writer import Export


class Command(ExportCommand):
    help = "Write the rounds on standard output, a stop a row, as import_rounds reads them."

    def export(self, options: dict[str, Any]) -> Export:
        return listing.export()
