import io
import json
import re
from datetime import timedelta

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import torch
from django.core.management import CommandError, call_command

from athletes.recordings.datasets import history
from athletes.recordings.samples import Samples
from forecasting.methods import published
from forecasting.methods.network import Forecaster
from physiology.methods.networks import load_weights
from tests.support import files


def write_parquet(path, rides):
    tables = []
    for day in range(rides):
        ride = files.ride_samples(day, 40)
        known = {"start": np.full(len(ride), np.datetime64(86400 * day, "s")), "sport": ["cycling"] * len(ride)}
        tables.append(pa.table({**known, "time_s": ride.time_s, **ride.channels}))
    pq.write_table(pa.concat_tables(tables), path)


def write_open_data(path, sports):
    """Files are named in local time, here two hours ahead of the UTC in the JSON."""
    members, listed = {}, []
    for day, sport in enumerate(sports):
        ride, start = files.ride_samples(day, 30), files.FIRST_START + timedelta(days=day)
        sensors = [ride["distance_m"] / 1000, *(ride[n] for n in ("power_w", "heart_rate_bpm", "cadence_rpm"))]
        rows = (",".join(map(str, row)) for row in zip(ride.time_s, *sensors, ride["altitude_m"], strict=True))
        members[f"{start + timedelta(hours=2):%Y_%m_%d_%H_%M_%S}.csv"] = "\n".join(["secs,km,power,hr,cad,alt", *rows])
        listed.append({"date": f"{start:%Y/%m/%d %H:%M:%S} UTC", "data": "TDSPHC-A", "sport": sport, "METRICS": {}})
    catalogue = json.dumps({"VERSION": "1.9", "ATHLETE": {"gender": "F"}, "RIDES": listed}, indent=1)
    path.write_bytes(files.zipped({"{0a}.json": catalogue, **members}))


def run(*arguments):
    call_command(*arguments, stdout=(printed := io.StringIO()), stderr=printed)
    return printed.getvalue()


def figure(printed, row, name="error_bpm"):
    return float(re.search(rf"{re.escape(row)}:.*?\b{name}=(\S+)", printed)[1])


def test_an_open_data_zip_gives_its_latest_rides_and_runs(tmp_path):
    write_open_data(path := tmp_path / "rider.zip", ["Bike", "Swim", "Run", "", "VirtualRide"])
    assert [ride.sport for ride in history(path)] == ["cycling", "running", "cycling"]
    _, latest = history(path, 3000)
    assert latest.start == np.datetime64("2025-03-07T09:00:00")
    np.testing.assert_allclose(latest.samples["distance_m"], files.ride_samples(4, 30)["distance_m"])


def test_pretraining_reads_both_kinds_of_file_past_a_damaged_one_and_repeats_itself(tmp_path):
    write_parquet(tmp_path / "a.parquet", 2)
    write_open_data(tmp_path / "b.zip", ["Bike", "Bike", "Swim"])
    (tmp_path / "c.zip").write_bytes((tmp_path / "b.zip").read_bytes()[:999])
    for name in ("first", "second"):
        printed = run("pretrain_forecast", tmp_path, "--output", tmp_path / name, "--steps", "20")
    assert "2 riders, 4 rides" in printed
    assert "c.zip is left out: The zip is damaged" in printed
    assert (weights := (tmp_path / "first").read_bytes()) == (tmp_path / "second").read_bytes()
    assert load_weights(Forecaster(), weights).band.ne(1).any()


def test_scoring_runs_on_a_folder_of_riders(tmp_path):
    write_parquet(tmp_path / "rider0.parquet", 20)
    printed = run("evaluate", "drift", tmp_path)
    assert re.search(r"rider0 cycling: rides=\d+ error_bpm=\S+ formula_bpm=\S+ curve_bpm=", printed)
    assert re.search(r"pooled, alerts: .* caught_8_bpm=", printed)
    printed = run("evaluate", "forecast", tmp_path, "--paper", "small", "--horizons", "120")
    assert "has 2 layers of 50 here" in printed
    assert "rider0 cycling: learnt=14 scored=6" in printed
    papers = [figure(printed, f"120 s, paper's, {how}") for how in ("road by distance", "gradient by time (leaks)")]
    assert figure(printed, "power to come") < figure(printed, "120 s, served") < min(papers)
    assert figure(printed, "120 s, served") < figure(printed, "120 s, served", "persistence_bpm")
    with pytest.raises(CommandError, match="no rider named nobody"):
        run("evaluate", "forecast", tmp_path, "--riders", "nobody")


def test_a_stored_athlete_is_scored_on_their_own_zones(api, athlete):
    api.upload(athlete, files.history(range(20), minutes=25))
    api.create(f"athletes/{athlete}/zones/", date="2025-01-01", hr_zones_bpm=[60, 220])
    printed = run("evaluate", "forecast", "--athlete", athlete, "--paper", "none", "--later", "2")
    assert re.search(r"600 s, served: error_bpm=\S+ persistence_bpm=", printed)
    assert "learnt=18 scored=2 zones_bpm=60,220" in printed
    assert figure(printed, "600 s, served", "zone_error") == pytest.approx(
        figure(printed, "600 s, served") / 160, abs=0.01
    )


def test_the_papers_network_has_its_published_size_and_reads_interleaved_buckets():
    with torch.device("meta"):
        network = published.PublishedNetwork(published.SIZES["full"], torch.zeros(1, 24, 3))
    assert sum(weights.numel() for weights in network.parameters()) // 10**6 == 37
    seconds = np.arange(1000.0)
    distance_m = np.where(seconds < 300, 5 * seconds, 10 * seconds - 1500)
    channels = {"heart_rate_bpm": 100 + seconds / 10, "cadence_rpm": seconds / 5, "distance_m": distance_m}
    ride = Samples(np.arange(1000), channels | {"altitude_m": np.maximum(distance_m - 2300, 0) * 0.08})
    leaky, honest = (published.Protocol(120, by_time).windows(ride, np.array([300])) for by_time in (True, False))
    np.testing.assert_allclose(leaky.inputs.reshape(-1, 6)[0], [118.3, 36.6, 0, 118.8, 37.6, 0], atol=1e-3)
    assert leaky.actual_bpm == honest.actual_bpm == [142]
    # Only the rider's later burst of speed reaches the hill.
    assert (leaky.inputs[0, -1, 2], honest.inputs[0, -1, 2]) == (pytest.approx(8), 0)


def test_the_papers_training_stops_five_epochs_after_it_last_gained_a_beat(monkeypatch):
    size = published.SIZES["small"]
    examples = published.Protocol(120, True).examples([files.ride_samples(0, 10)], size)
    training, errors_bpm = published.Training(examples, size, torch.device("cpu")), [20, 19.5, 18, *[17.2] * 9]
    monkeypatch.setattr(training.network, "forecast_bpm", lambda _: training.validation.actual_bpm + errors_bpm.pop(0))
    assert len(training.run()) == 3 + 5
