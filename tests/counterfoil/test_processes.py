"""Stopping the server's processes."""

import subprocess
import sys

import pytest

from tools.site import ROOT

# The lock is held as it is in the middle of `wait`, or of the `set` for an earlier signal.
SIGNALLED_AT_A_BAD_MOMENT = """
import signal, sys
from counterfoil import processes

stop = processes.stop_signal()
assert not stop.is_set()
with stop._cond:
    signal.raise_signal(signal.Signals[sys.argv[1]])
assert stop.wait(20)
"""


@pytest.mark.parametrize("name", ["SIGTERM", "SIGINT"])
def test_a_signal_stops_a_process_whatever_it_interrupts(name):
    subprocess.run([sys.executable, "-c", SIGNALLED_AT_A_BAD_MOMENT, name], cwd=ROOT, check=True, timeout=30)
