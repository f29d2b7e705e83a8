"""Rules that both the server and the phone need. tests/js/cases.test.js runs the same files."""

import json
from pathlib import Path


def read(name, part="cases"):
    return json.loads((Path(__file__).parent / f"{name}.json").read_text(encoding="utf-8"))[part]
