import ctypes
import gc
import platform
import sys

worker_class = "counterfoil.gunicorn_worker.Worker"
threads = 6  # Each keeps a database connection.
reuse_port = sys.platform == "linux"  # It shares connections out; otherwise one process can take them all.
keepalive = 75  # Seconds. Longer than a proxy keeps an idle connection, so it never reuses one as it closes.
loglevel = "warning"
control_socket_disable = True

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def post_worker_init(worker: object) -> None:
    gc.freeze()  # What was loaded at the start stays, so the collector need not walk it again.
    if platform.libc_ver()[0] == "glibc":  # Left to itself, each thread keeps the room of its largest upload.
        for setting in (_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD):
            ctypes.CDLL(None).mallopt(setting, 2**20)
