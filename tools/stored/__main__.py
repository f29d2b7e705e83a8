import argparse
import csv
import gzip
import io
import json
import subprocess
import sys

from tools import scratch
from tools.site import ROOT, Site
from tools.stored import phone

EXPORTS = ["export_rounds", "export_pay --through=2025-03-31", "export_pay --through=2025-04-30"]
OURS = (
    "SELECT name FROM sqlite_master WHERE type = 'table' AND (name LIKE 'accounts%' OR name LIKE 'records%')"
)


def exported(site: Site, command: str) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(site.run(*command.split()), newline="")))


parser = argparse.ArgumentParser(
    description="Store generated data as this release does. Never run it again for one that is out."
)
parser.add_argument("release", help="like 0.2.0")
release = parser.parse_args().release
stem = ROOT / "tests/stored" / release

with scratch.on("sqlite") as where:
    site = where.site()
    site.run("migrate")
    filled = subprocess.check_output(
        [sys.executable, "-m", "tools.stored.fill"], env=site.env | {"PYTHONPATH": str(ROOT)}, cwd=site.home
    )
    expected = {
        "about": f"Generated data, as version {release} stored it. A later release adds its own.",
        **json.loads(filled),
        "rows": {
            name: site.query(f"SELECT count(*) FROM {name}")[0][0] for (name,) in sorted(site.query(OURS))
        },
        "records": exported(site, "export_records"),
        "disputes": exported(site, "export_disputes"),
        "exports": {command: exported(site, command) for command in EXPORTS},
    }
    site.run("backup", "copy")
    site.serve("--no-worker")
    phone.capture(site, stem.with_name(f"{release}.phone.json"), stem.with_name(f"{release}.rescue.json"))
    stem.with_name(f"{release}.sqlite3.gz").write_bytes(
        gzip.compress((site.home / "copy").read_bytes(), mtime=0)
    )
    stem.with_name(f"{release}.json").write_text(json.dumps(expected, indent=1) + "\n")
