#!/usr/bin/env python3
import os
import runpy
import sys
from pathlib import Path

if __name__ == "__main__":
    # Before our code is imported: this Python may have no Django. bin/test installs what it needs.
    if sys.argv[1:2] == ["test"]:
        script = Path(__file__).resolve().parent / "bin/test"
        os.execv(script, [script, "--tests", *sys.argv[2:]])
    runpy.run_module("counterfoil", run_name="__main__")
