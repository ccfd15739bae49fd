"""An athlete with some of everything, and all that the API says of one."""

import json
import re

from django.core.files.uploadedfile import SimpleUploadedFile

from tests.support import files
from tests.support.days import check_in, day
from tests.support.teams import Api

LISTS = (
    *("weights", "thresholds", "zones", "check-ins", "races", "planned-rides", "pacing-plans", "lab-tests"),
    *("lactate-tests", "comments", "rides", "fitness", "drift", "power-curve", "time-in-zones"),
)
DIFFERS = re.compile(r"(.*_)?ids?|is_waiting")


def fill(api, athlete, text):
    """Besides plain rides, every case in which the original alone does not give the ride or the test."""
    under, today = f"athletes/{athlete}", files.days_ago(0)
    api.change(f"{under}/", time_zone="Asia/Tokyo", sex="female", birth_year=1990, starting_fitness=40)
    api.create(f"{under}/weights/", date="2025-01-01", weight_kg=61.5)
    api.create(f"{under}/thresholds/", date="2025-01-01", ftp_w=240, max_hr_bpm=190, covers_earlier=False)
    api.create(f"{under}/zones/", date="2025-02-01", hr_zones_bpm=[120, 150])
    *_, faulty, latest = api.upload(athlete, files.history(range(today - 8, today - 1)))["ride_ids"]
    api.change(f"rides/{faulty}/", use_heart_rate=False, counts_for_bests=False, manual_ftp_w=222)
    api.change(f"rides/{latest}/", title=text, perceived_effort=7, feel=2)
    (twice,) = api.upload(
        athlete, files.zipped({"ä/rich.fit": files.fit_ride(range(600)), "poor.gpx": files.gpx(range(700))})
    )["ride_ids"]
    api.call("post", f"sources/{api.read(f'rides/{twice}/')['sources'][1]['id']}/use/", status=200)
    api.change(f"rides/{twice}/", start_time="2025-01-05T10:00Z", title="", sport="rowing")
    api.upload(athlete, files.fit_file(files.fit_records(range(9000, 9100)), files.fit_sessions((9000, 2), (9060, 1))))
    api.upload(athlete, b"time_s,power_w\n5,100\n6,120\n", start_time="2025-01-07T09:00")
    (moved,) = api.upload(athlete, files.fit_ride(range(20_000, 20_300)))["ride_ids"]
    api.change(f"rides/{moved}/", start_time="2025-01-05T10:02Z")
    manual = api.create(f"{under}/rides/", start_time="2025-01-09T09:00", timer_s=3600, manual_load=55, title=text)[
        "id"
    ]

    power = SimpleUploadedFile("power.csv", files.ride(1))
    unnamed = files.lab_test().replace(b"vo2_ml_min", b"happi")
    heading = unnamed.partition(b"\n")[0].replace(b'"', b"").split(b",")
    columns = {heading.index(b"time_s") + 1: "time_s", heading.index(b"happi") + 1: "vo2_ml_min"}
    api.add_lab_test(athlete, unnamed, columns=json.dumps(columns), power_file=power, offset_s=10, title=text)
    breaths = {
        f"{column}{row + 2}": value for row in range(300) for column, value in (("A", row), ("B", 900 + 7 * row))
    }
    sheet = api.add_lab_test(athlete, files.xlsx({"A1": "t", "B1": "VO2", **breaths}), date="2025-01-02")["id"]
    api.change(f"lab-tests/{sheet}/", excluded=True, vt1_s=100, vt2_s=200)
    api.create(f"{under}/lactate-tests/", date="2025-01-01", table=files.LACTATE_STEPS)

    course = api.send_file(f"{under}/pacing-plans/", files.gpx_course(), status=201)["id"]
    workout = api.create(f"{under}/pacing-plans/", name=text, intervals=[{"duration_s": 600, "power_w": 200}])["id"]
    api.create(f"{under}/planned-rides/", date=day(2), plan_id=course, note=text)
    api.create(f"{under}/planned-rides/", date=day(-2), plan_id=workout)
    api.change(f"pacing-plans/{workout}/", intervals=[{"duration_s": 900, "power_w": 100}])
    for _ in range(2):
        api.create(f"{under}/planned-rides/", date=day(1), manual_load=30)
    api.create(f"{under}/races/", date=day(2), name=text)
    check_in(api, athlete, -1, sleep_h=7.5, ill=True)
    own = Api(api.create(f"{under}/tokens/", name=text)["token"])
    own.create(f"{under}/comments/", text=text, ride_id=latest)
    api.create(f"{under}/comments/", text="On the manual ride", ride_id=manual)
    api.create(f"{under}/comments/", text="In general")
    api.create(f"{under}/notes/", text=f"Private: {text}")


def results(read, athlete):
    """Without ids, but with what they point at."""
    lists = {name: read(f"athletes/{athlete}/{name}/")["results"] for name in LISTS}
    lists["rides"] = [read(f"rides/{ride['id']}/") for ride in lists["rides"]]
    lists["pacing-plans"] = [plan | read(f"pacing-plans/{plan['id']}/estimate/") for plan in lists["pacing-plans"]]
    for table, field, target in (("comments", "ride_id", "rides"), ("planned-rides", "plan_id", "pacing-plans")):
        ids = [row["id"] for row in lists[target]]
        for row in lists[table]:
            row["points_at"] = row[field] and ids.index(row[field])
    for comment in lists["comments"]:
        comment["author"] = comment["author"].removesuffix(" (imported)")
    return _without_ids(lists | {"athlete": read(f"athletes/{athlete}/")})


def _without_ids(value):
    if isinstance(value, dict):
        return {name: _without_ids(part) for name, part in value.items() if not DIFFERS.fullmatch(name)}
    return list(map(_without_ids, value)) if isinstance(value, list) else value
