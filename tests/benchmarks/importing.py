"""Whole histories through a running server, from the upload's first byte to the metrics. No time is asserted.

pytest -s tests/benchmarks/importing.py
"""

import os
import random
import re
import statistics
import time
import zipfile
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from threading import Event, Thread

import fitparse

from athletes.recordings.readers import read_rides
from tests.benchmarks import device_files
from tests.benchmarks.interfaces import elapsed_ms
from tests.support.server import fresh_server, wait_for

VARIANTS = 30


def write_history(path, write, count):
    """One ride a day, or two for the longest history, in no order."""
    now, step = datetime.now(UTC), timedelta(days=1 if count <= 5000 else 0.5)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for number in random.Random(0).sample(range(1, count + 1), count):
            archive.writestr(f"{number}.{write.__name__}", write(now - number * step, number % VARIANTS))


def memory_mb(group):
    """Of all the server's processes with shared pages counted once, and of its largest process."""
    sizes_kb = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, IndexError):
            if os.getpgid(int(process.name)) == group:
                sizes_kb.append(re.findall(r"Rss: +(\d+) kB\nPss: +(\d+)", (process / "smaps_rollup").read_text())[0])
    return sum(int(shared) for _, shared in sizes_kb) // 1024, max(int(own) for own, _ in sizes_kb) // 1024


def measure(folder, write, count):
    folder.mkdir()
    write_history(folder / "history.zip", write, count)
    with fresh_server(folder) as server:
        server.start()
        server.create_team()
        athlete, sizes_mb, stop = server.api("POST", "athletes/", json={"name": "Rider"})["id"], [], Event()

        def watch():
            while not stop.wait(0.5):
                sizes_mb.append(memory_mb(server.process.pid))

        def has_metrics():
            jobs = server.api("GET", f"athletes/{athlete}/jobs/")["results"]
            return all(job["status"] == "done" for job in jobs if job["kind"] in ("import", "training"))

        (watcher := Thread(target=watch)).start()
        began = time.perf_counter()
        try:
            with (folder / "history.zip").open("rb") as file:
                upload = server.api("POST", f"athletes/{athlete}/uploads/", files={"file": file})
            wait_for(has_metrics, 3000)
            taken_s = time.perf_counter() - began
        finally:
            stop.set()
            watcher.join()
        assert len(server.api("GET", f"uploads/{upload['id']}/")["ride_ids"]) == count
        assert server.api("GET", f"athletes/{athlete}/fitness/")["results"][-1]["fitness"] > 0
    total_mb, largest_mb = map(max, zip(*sizes_mb, strict=True))
    print(f"\n{count:,} {write.__name__} rides: {taken_s:.1f} s, {total_mb} MB in all, {largest_mb} MB in one process")
    return taken_s


def test_fit(tmp_path):
    usual_s, large_s = (measure(tmp_path / str(count), device_files.fit, count) for count in (1000, 10_000))
    print(f"Ten times the rides cost {large_s / usual_s:.1f} times as much.")


def test_tcx(tmp_path):
    measure(tmp_path / "tcx", device_files.tcx, 1000)


def test_fit_decoding_beside_fitparse():
    content = device_files.fit(datetime.now(UTC))
    assert len(read_rides(content)[0].time_s) == 7200
    ours_ms = statistics.median(elapsed_ms(lambda: read_rides(content)) for _ in range(9))
    records = fitparse.FitFile(content, check_crc=False).get_messages("record")
    theirs_ms = elapsed_ms(lambda: [record.get_values() for record in records])
    print(f"\nFIT decoding: {theirs_ms / ours_ms:.0f} times as fast as fitparse")
