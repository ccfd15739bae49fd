"""Server time of the jobs, pages and API calls, at a usual size and at ten times that. No time is asserted.

pytest -s tests/benchmarks/interfaces.py
"""

import gc
import re
import statistics
import time
from datetime import timedelta
from functools import partial
from itertools import cycle

import numpy as np
import orjson
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from athletes.recordings.samples import RIDE_CHANNELS
from frontend.charts.athlete import ATHLETE_CHARTS
from frontend.charts.drift import DRIFT_CHARTS
from frontend.charts.forecast import REPLAY_CHARTS
from frontend.charts.lab import LAB_CHARTS
from frontend.charts.recordings import RIDE_CHARTS
from frontend.charts.training import TRAINING_CHARTS
from physiology.models import DriftDay, LearntDay, RideDrift
from pulseline.jobs.kinds import DEFAULT_QUEUE, GPU_QUEUE
from pulseline.jobs.queue import enqueue
from pulseline.teams.models import Team
from pulseline.teams.scoping import all_teams
from tests.support import files
from tests.support.teams import Person, run_jobs
from worker.pipeline import catch_up

RIDES, ATHLETES, RIDE_MINUTES = 150, 20, 120


def elapsed_ms(work):
    began = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - began)


def median_ms(request, status=200):
    assert request().status_code == status
    return statistics.median(elapsed_ms(request) for _ in range(9))


def add_teammates(owner, count):
    today, drift_bpm = timezone.now().date(), np.random.default_rng(0).normal(0, 4, 28)
    values = {"sport": "cycling", "low_bpm": -5, "high_bpm": 5, "margin_bpm": 2, "heat_bpm": 0, "indoor_bpm": 0}
    for number in range(count):
        athlete = owner.api.add_athlete(f"Rider {number}", ftp_w=250, weight_kg=70)
        with owner.scope():
            days = ((today - timedelta(days=ago), drift_bpm[ago]) for ago in range(28))
            DriftDay.objects.bulk_create(DriftDay(athlete_id=athlete, date=d, drift_bpm=b, **values) for d, b in days)


def measure(scale):
    owner, times_ms = Person.new_owner(), {}
    api, athlete = owner.api, owner.api.add_athlete()
    for protocol in ("ramp", "steps"):
        lab_test = api.add_lab_test(athlete, files.lab_test(protocol))["id"]
    run_jobs()
    last_day = files.days_ago(3)
    history = files.history(range(first_day := last_day - RIDES * scale, last_day))
    times_ms["job: import a history, with metrics, drift and VO2"] = elapsed_ms(lambda: api.upload(athlete, history))
    times_ms["job: fine-tune the forecast"] = elapsed_ms(lambda: run_jobs([GPU_QUEUE]))
    for name, day in {"a new": last_day, "the oldest": first_day - 1}.items():
        one_more = files.ride(day)
        times_ms[f"job: add {name} ride, with drift"] = elapsed_ms(lambda ride=one_more: api.upload(athlete, ride))
    with owner.scope():
        for results in (RideDrift, LearntDay, DriftDay):
            results.objects.all().delete()
        enqueue(["drift"], athlete_ids=[athlete])
    times_ms["job: recompute all drift from the samples"] = elapsed_ms(lambda: run_jobs([DEFAULT_QUEUE]))
    (ride,) = api.upload(athlete, files.ride(last_day + 1, RIDE_MINUTES * scale))["ride_ids"]
    run_jobs()
    times_ms["job: daily catch-up of one athlete"] = elapsed_ms(lambda: (catch_up(), run_jobs()))
    new_ftp = partial(api.change, f"athletes/{athlete}/", ftp_w=255)
    times_ms["job: give a threshold, with every day's load"] = elapsed_ms(lambda: (new_ftp(), run_jobs()))
    add_teammates(owner, ATHLETES * scale - 1)
    upload = api.results(f"athletes/{athlete}/uploads/")[-1]["id"]

    pages = ["", f"athletes/{athlete}/", f"rides/{ride}/", f"lab-tests/{lab_test}/", f"lab-tests/{lab_test}/report/"]
    lactate = api.create(f"athletes/{athlete}/lactate-tests/", date="2025-01-01", table=files.LACTATE_STEPS)["id"]
    pages += [f"lab-tests/{lab_test}/charts/{name}/" for name in LAB_CHARTS]
    pages += [f"athletes/{athlete}/lab/", f"lactate-tests/{lactate}/", f"lactate-tests/{lactate}/chart/"]
    pages += [f"athletes/{athlete}/{name}/" for name in ("profile", "uploads", "edit", "drift", "live")]
    pages += [f"athletes/{athlete}/drift/{name}/" for name in DRIFT_CHARTS] + [f"rides/{ride}/chart/"]
    pages += [f"athletes/{athlete}/calculator/?power_w=200&duration_s=90&model={model}" for model in ("", "formula")]
    pages += [f"athletes/{athlete}/charts/{name}/" for name in ATHLETE_CHARTS]
    pages += [f"rides/{ride}/charts/{name}/" for name in RIDE_CHARTS]
    trends = ["training/", *(f"trends/{name}/" for name in TRAINING_CHARTS)]
    pages += [f"athletes/{athlete}/{name}?span={span}" for name in trends for span in (90, "all")]
    pages += [f"uploads/{upload}/"]
    calls = ["athletes/", f"athletes/{athlete}/", f"rides/{ride}/", f"rides/{ride}/streams/", f"lab-tests/{lab_test}/"]
    calls += [f"athletes/{athlete}/{name}/" for name in ("rides", "drift", "models", "uploads", "suggestions")]
    calls += [f"athletes/{athlete}/{name}/" for name in ("fitness", "power-curve", "critical-power", "time-in-zones")]
    calls += [f"athletes/{athlete}/{name}/" for name in ("drift-trend", "derived-zones", "live-drift")]
    calls += [f"rides/{ride}/drift/", f"rides/{ride}/drift/?model=formula", f"athletes/{athlete}/drift/?format=csv"]
    calls += [f"athletes/{athlete}/{name}/" for name in ("lab-tests", "lactate-tests", "gas-models", "vo2max")]
    calls += [f"rides/{ride}/oxygen/", f"lab-tests/{lab_test}/streams/"]
    calls += [f"rides/{ride}/laps/", f"uploads/{upload}/files/"]
    calls += [f"{path}/?format=csv" for path in (f"athletes/{athlete}/rides", f"rides/{ride}/streams")]
    pages += [f"rides/{ride}/replay/", *(f"rides/{ride}/replay/{name}/?minute=9999" for name in REPLAY_CHARTS)]
    new_plan = {"ride_id": ride, "weight_kg": 70, "hr_zone": 3}
    plan = f"pacing-plans/{api.create(plans := f'athletes/{athlete}/pacing-plans/', **new_plan)['id']}/"
    pages += [f"athletes/{athlete}/pacing/", f"athletes/{athlete}/courses/new/", plan, f"{plan}card/", f"{plan}chart/"]
    calls += [plans, *(f"{plan}{name}/" for name in ("estimate", "splits", "streams", "zwo"))]
    times_ms["POST a plan for a zone on a ride's road"] = median_ms(lambda: api.post(f"/api/v1/{plans}", new_plan), 201)
    gpx = files.gpx_course({km * 1000: 200 * (km % 20 == 0) for km in range(0, 60 * scale + 1, 10)}, every_m=20)
    times_ms["POST a plan from a GPX with a point every 20 m"] = median_ms(
        lambda: api.post(
            f"/api/v1/{plans}", {"file": SimpleUploadedFile("a", gpx), "weight_kg": 70}, format="multipart"
        ),
        201,
    )
    streams = api.read(f"rides/{ride}/streams/")
    columns = {name: streams[name] for name in ("time_s", *RIDE_CHANNELS) if name in streams}
    api.call("post", f"athletes/{athlete}/live-drift/", {"ride": columns}, status=200)
    for client, paths in ((owner.browser, pages), (api, [f"api/v1/{call}" for call in [*calls, "schema/"]])):
        for path in paths:
            times_ms[f"GET /{re.sub('/[0-9]+/', '/ID/', path)}"] = median_ms(partial(client.get, f"/{path}"))
    body = orjson.dumps({"ride": columns})
    for name in ("forecast", "gas-exchange", "live-drift"):
        post = partial(api.post, f"/api/v1/athletes/{athlete}/{name}/", body, content_type="application/json")
        times_ms[f"POST /api/v1/athletes/ID/{name}/"] = median_ms(post)
    course = {name: streams[name][::2] for name in ("distance_m", "altitude_m")}
    course["distance_m"] = [distance_m + streams["distance_m"][-1] for distance_m in course["distance_m"]]
    asked = {"ride": columns, "course": course, "plan": {"duration_s": [600], "power_w": [200]}, "hr_zone": 3}
    post = partial(
        api.post, f"/api/v1/athletes/{athlete}/forecast/", orjson.dumps(asked), content_type="application/json"
    )
    times_ms["POST a forecast with a course, a plan and a zone"] = median_ms(post)
    switches = cycle([False, True])
    times_ms["PATCH /api/v1/rides/ID/, switching power"] = median_ms(
        lambda: api.patch(f"/api/v1/rides/{ride}/", {"use_power": next(switches)})
    )
    with all_teams():
        Team.objects.all().delete()
    return times_ms


def test_usual_and_ten_times(owner):
    # As the server's processes do after loading their code
    gc.freeze()
    usual, large = measure(1), measure(10)
    print("\n| | usual, ms | ten times, ms | ratio |\n|---|--:|--:|--:|")
    for name, usual_ms in usual.items():
        print(f"| {name} | {usual_ms:.0f} | {large[name]:.0f} | {large[name] / usual_ms:.1f} |")
