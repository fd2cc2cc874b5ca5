import time
from contextlib import suppress

import psutil


def survivors(processes, seconds=15):
    """Those that still run after a while. A zombie has ended, whoever has yet to reap it."""
    deadline = time.monotonic() + seconds
    while (running := list(filter(_runs, processes))) and time.monotonic() < deadline:
        time.sleep(0.05)
    return running


def _runs(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False
