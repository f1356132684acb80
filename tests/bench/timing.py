"""Runs a command, and measures its time and its memory."""

import os
import shlex
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

OUTPUT = Path("out")  # every timed command writes here
ENOUGH_SECONDS = 0.5  # no further run starts after this


def clear_output():
    shutil.rmtree(OUTPUT, ignore_errors=True)
    OUTPUT.mkdir()


def stop(process):
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)


def run_once(command, limit, self_timed):
    """A self-timed program prints its own seconds, which leave out its start-up."""
    clear_output()
    words = ["bash", "-o", "pipefail", "-c", command] if " | " in command else shlex.split(command)
    with tempfile.TemporaryFile("w+") as printed, tempfile.TemporaryFile("w+") as errors:
        started = time.perf_counter()
        process = subprocess.Popen(
            words, stdin=subprocess.DEVNULL, stdout=printed, stderr=errors, process_group=0
        )
        alarm = threading.Timer(limit, stop, [process])
        alarm.daemon = True
        alarm.start()
        try:
            _, process.returncode, usage = os.wait4(process.pid, 0)
            wall = time.perf_counter() - started
        finally:
            alarm.cancel()
            stop(process)
        printed.seek(0)
        errors.seek(0)
        if wall >= limit:
            return {"error": f"not done in {limit:g} s", "limit": limit}
        if process.returncode:
            return {"error": errors.read().strip()[-300:] or f"wait status {process.returncode}"}
        return {
            "seconds": float(printed.read().split()[-1]) if self_timed else wall,
            "wall": wall,
            "cpu": usage.ru_utime + usage.ru_stime,
            "peak_mb": usage.ru_maxrss * 1024 / 1e6,
        }


def best_run(command, limit, runs, self_timed=False):
    """The quickest of a few runs, or else the first failure. The last run's output is left."""
    rows = []
    while len(rows) < runs and sum(row["wall"] for row in rows) < ENOUGH_SECONDS:
        rows.append(run_once(command, limit, self_timed))
        if "error" in rows[-1]:
            return rows[-1] | {"command": command}
    return min(rows, key=lambda row: row["seconds"]) | {"command": command}
