"""Run the web server and the background worker, and stop them together."""

import logging
import queue
import signal
import subprocess
import sys
import threading

log = logging.getLogger(__name__)

# -P keeps a folder named `records` in the working directory from shadowing ours.
PYTHON = [sys.executable, "-P", "-m"]


def stop_signal() -> threading.Event:
    """An event that is set when this process is asked to stop."""
    stop = threading.Event()
    # A handler that set the event would wait for ever if it had interrupted the holder of the event's lock,
    # as the second of two signals can. This queue is safe to use there.
    signals: queue.SimpleQueue[int] = queue.SimpleQueue()

    def relay() -> None:
        signals.get()
        stop.set()

    threading.Thread(target=relay, name="stop", daemon=True).start()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda received, _frame: signals.put(received))
    return stop


def gunicorn(*, bind: str, workers: int) -> list[str]:
    return [
        *PYTHON,
        "gunicorn",
        "--config=python:counterfoil.gunicorn_config",
        f"--bind={bind}",
        f"--workers={workers}",
    ]


def supervise(*, bind: str, workers: int, with_worker: bool) -> int:
    """Serve until told to stop or until gunicorn ends, and return its exit status."""
    stop = stop_signal()
    worker_command = [*PYTHON, "counterfoil", "worker"]
    web = subprocess.Popen([*gunicorn(bind=bind, workers=workers), "counterfoil.wsgi"])
    worker = subprocess.Popen(worker_command) if with_worker else None
    while web.poll() is None and not stop.wait(1):
        if worker and worker.poll() is not None:
            log.warning("The background worker ended with status %s; starting another.", worker.returncode)
            worker = subprocess.Popen(worker_command)
    web.terminate()
    if worker:
        worker.terminate()
        worker.wait()
    return web.wait()
