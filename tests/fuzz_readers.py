"""Coverage-guided fuzzing of everything between an upload's bytes and a ride's figures. Any other error is a crash.

pip install atheris
python -m tests.fuzz_readers FOLDER_OF_SEED_FILES -max_total_time=600 -max_len=8192 -timeout=5 -rss_limit_mb=8000

The high memory limit is for atheris itself, which keeps a few KB per run.
"""

import io
import sys
import warnings
from contextlib import suppress

import atheris

with atheris.instrument_imports(include=["athletes"]):
    from athletes.metrics.bests import power_curves
    from athletes.metrics.summary import ride_summary
    from athletes.recordings.archives import Archive
    from athletes.recordings.cleaning import clean
    from athletes.recordings.columnar import dump_samples
    from athletes.recordings.readers import read_rides
    from athletes.recordings.samples import UnreadableError


def read(content):
    archive = Archive(io.BytesIO(content), io.BytesIO())
    with suppress(UnreadableError):
        for member in archive.members("file"):
            for recording in read_rides(archive.read(member).plain):
                samples = clean(recording)
                assert ride_summary(samples)["timer_s"] > 0
                power_curves(samples)
                dump_samples(samples)


if __name__ == "__main__":
    warnings.simplefilter("error", RuntimeWarning)
    atheris.Setup(sys.argv, read)
    atheris.Fuzz()
