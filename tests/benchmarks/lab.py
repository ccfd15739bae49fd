"""On the public lab data: the time of reading and fitting, and how well power is aligned and leaks are found.

pytest -s tests/benchmarks/lab.py
"""

from collections import defaultdict
from functools import partial
from itertools import combinations

import numpy as np

from athletes.recordings.datasets import history, lab_riders
from athletes.recordings.lab.alignment import best_offset_s
from athletes.recordings.lab.carts import read_cart
from athletes.recordings.lab.protocols import parse_protocol
from athletes.recordings.samples import Samples
from physiology.methods.gas.disagreement import disagreements_ml_min
from physiology.methods.gas.evaluation import read_riders, without_each
from physiology.methods.gas.inputs import VO2, SmoothedTest
from tests.benchmarks.interfaces import elapsed_ms
from tests.support import files
from tests.support.teams import run_jobs

LATE_S = 60


def scaled(samples, share):
    return Samples(samples.time_s, {**samples.channels, VO2: share * samples[VO2]})


def test_reading_and_fitting(api, shared_data):
    print()
    for file in sorted((shared_data / "carts").glob("*")):
        if file.suffix != ".tsv" and "no-gas" not in file.name:
            uploads = [elapsed_ms(partial(api.add_lab_test, api.add_athlete(), file.read_bytes())) for _ in range(3)]
            print(f"upload {file.name}: {min(uploads):.0f} ms")
    run_jobs()
    real = lab_riders(shared_data / "labs")["weigend/rider1"].values()
    for times in (1, 10):
        long = files.lab_csv(
            Samples(
                np.arange(1500 * times), {n: np.resize(v, 1500 * times) for n, v in next(iter(real)).channels.items()}
            )
        )
        print(f"read {25 * times} minutes of CSV: {elapsed_ms(lambda content=long: read_cart(content)):.0f} ms")
        athlete = api.add_athlete()
        for number in range(times):
            for test in real:
                api.add_lab_test(athlete, files.lab_csv(scaled(test, 1 + number / 500)))
        print(f"fit every model to {len(real) * times} tests: {elapsed_ms(run_jobs) / 1000:.1f} s")


def typed(ramp):
    """The protocol as its lab would describe it, and when it began."""
    power_w = ramp["power_w"]
    if not np.median(np.abs(np.diff(power_w))):
        return "100 W + 40 W every 4 min", np.argmax(power_w > 50)
    rising = np.arange(300, np.convolve(power_w, np.ones(30), "same").argmax())
    (rise_w_s, zero_w), easy_w = np.polyfit(rising, power_w[rising], 1), np.median(power_w[30:170])
    return f"{(easy_w - zero_w) / rise_w_s:.0f} s at {easy_w:.0f} W, ramp {60 * rise_w_s:.0f} W/min", 0


def test_alignment(shared_data):
    errors_s, taken = defaultdict(list), []
    others = [
        ride.samples
        for ride in history(shared_data / "rides/evaluate/racer.parquet", 30_000)
        if "power_w" in ride.samples
    ]
    for tests in lab_riders(shared_data / "labs").values():
        protocol, began_s = typed(tests["ramp"])
        errors_s["a protocol"].append(
            best_offset_s(tests["ramp"].without("power_w"), parse_protocol(protocol)) - began_s
        )
        for other in others:
            taken += [
                best_offset_s(tests["ramp"].without("power_w"), r) is not None
                for r in (other, other.without("heart_rate_bpm"))
            ]
        for test in tests.values():
            for sensors in (["power_w"], ["power_w", "heart_rate_bpm"]):
                ride = Samples(test.time_s[:-LATE_S], {name: test[name][LATE_S:] for name in sensors})
                errors_s[f"a ride with {sensors}"].append(
                    (best_offset_s(test.without("power_w"), ride) or np.inf) - LATE_S
                )
    for source, errors in errors_s.items():
        sizes = np.sort(np.abs(errors))[: np.isfinite(errors).sum()]
        print(f"\n{source}: median {np.median(sizes):.0f} s, worst {sizes[-3:]}; found {len(sizes)} of {len(errors)}")
    print(f"\nanother ride, taken for the test's: {sum(taken)} of {len(taken)}")


def test_leaks(shared_data):
    riders, found = read_riders(shared_data / "labs"), defaultdict(list)
    for rider, _, priors in without_each(riders):
        flagged = disagreements_ml_min(priors, list(riders[rider].values()))
        print(rider, "as recorded:", [name for name, test in riders[rider].items() if test in flagged])
        sound = [
            t
            for name, t in riders[rider].items()
            if t.is_sustained and (rider, name) != ("weigend/rider5", "constant-1")
        ]
        for tests in (*combinations(sound, 2), *combinations(sound, 3)):
            found[len(tests), "false alarms"].append(bool(disagreements_ml_min(priors, tests)))
            for test in tests:
                leaking = SmoothedTest(scaled(test.samples, 0.8))
                flagged = disagreements_ml_min(priors, [leaking if one is test else one for one in tests])
                found[len(tests), "leaks of 20% found"].append(list(flagged) == [leaking])
    for (count, kind), flags in found.items():
        print(f"{count} tests, {kind}: {np.mean(flags):.0%} of {len(flags)}")
