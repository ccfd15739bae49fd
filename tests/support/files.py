"""Generated input files."""

import io
import struct
import zipfile
from datetime import UTC, datetime, timedelta

import numpy as np

from athletes.recordings.cleaning import clean
from athletes.recordings.lab.carts import read_cart
from athletes.recordings.readers import read_rides
from athletes.recordings.samples import Recording
from coaching.simulator.body import Body
from coaching.simulator.recordings import lab_test_csv, ride_csv

BODY = Body(weight_kg=70, ftp_w=260, resting_hr_bpm=50, max_hr_bpm=190)
FIRST_START = datetime(2025, 3, 3, 9, tzinfo=UTC)
WORKOUTS = ("endurance", "intervals", "tempo")


def ride(day=0, minutes=80, offset_bpm=0, hour=0, temperature_c=None, body=BODY, has_route=False):
    start = FIRST_START + timedelta(days=day, hours=hour)
    rng = np.random.default_rng(abs(day))
    return ride_csv(body, start, WORKOUTS[day % 3], minutes * 60, offset_bpm, rng, temperature_c, has_route)


def days_ago(count):
    """As the `day` of `ride`."""
    return (datetime.now(UTC) - FIRST_START).days - count


def steady(*stretches, start=FIRST_START):
    """A CSV from (seconds, watts, bpm); None for a sensor that has no reading."""
    readings = [(watts or "0" * (watts == 0), bpm or "") for seconds, watts, bpm in stretches for _ in range(seconds)]
    stamps = np.datetime_as_string(
        np.datetime64(int(start.timestamp()), "s") + np.arange(len(readings)), timezone="UTC"
    )
    rows = (f"{stamp},{watts},{bpm}\n" for stamp, (watts, bpm) in zip(stamps, readings, strict=True))
    return ("time,power_w,heart_rate_bpm\n" + "".join(rows)).encode()


def ride_samples(*args, **options):
    return clean(read_rides(ride(*args, **options))[0])


def so_far(minutes, offset_bpm=0):
    samples = ride_samples(30, offset_bpm=offset_bpm).part(slice(minutes * 60))
    return {"time_s": samples.time_s.tolist(), **{name: values.tolist() for name, values in samples.channels.items()}}


def lab_test(protocol="ramp", body=BODY, seed=0):
    return lab_test_csv(body, protocol, np.random.default_rng(seed))


def lab_samples(*args, **options):
    return read_cart(lab_test(*args, **options)).samples


def lab_csv(samples):
    rows = np.column_stack([samples.time_s, *samples.channels.values()]).round(2).tolist()
    return "\n".join(",".join(map(str, row)) for row in [["time_s", *samples.channels], *rows]).encode()


def xlsx(*sheets):
    """Each sheet is rows of text and numbers, or a dictionary of them by their cell's address."""
    main, links = "http://schemas.openxmlformats.org/spreadsheetml/2006/main", "http://schemas.openxmlformats.org/"
    office, parts = f"{links}officeDocument/2006/relationships", {}
    for number, rows in enumerate(sheets):
        if isinstance(rows, list):
            rows = {f"{chr(65 + c)}{r + 1}": value for r, row in enumerate(rows) for c, value in enumerate(row)}
        cells = (
            f'<c r="{at}" t="inlineStr"><is><t>{v}</t></is></c>'
            if isinstance(v, str)
            else f'<c r="{at}"><v>{v}</v></c>'
            for at, v in rows.items()
        )
        parts[f"xl/{number}.xml"] = (
            f'<worksheet xmlns="{main}"><sheetData><row>{"".join(cells)}</row></sheetData></worksheet>'
        )
    numbers = range(len(sheets))
    names = "".join(f'<sheet name="S{n}" sheetId="{n + 1}" r:id="r{n}"/>' for n in numbers)
    targets = "".join(f'<Relationship Id="r{n}" Type="{office}/worksheet" Target="{n}.xml"/>' for n in numbers)
    book = f'<Relationship Id="b" Type="{office}/officeDocument" Target="xl/workbook.xml"/>'
    parts["xl/workbook.xml"] = f'<workbook xmlns="{main}" xmlns:r="{office}"><sheets>{names}</sheets></workbook>'
    for name, listed in (("xl/_rels/workbook.xml.rels", targets), ("_rels/.rels", book)):
        parts[name] = f'<Relationships xmlns="{links}package/2006/relationships">{listed}</Relationships>'
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return packed.getvalue()


def samples_of(time_s, timer_stops_s=None, **channels):
    arrays = {name: np.array(values, float) for name, values in channels.items()}
    stops = None if timer_stops_s is None else np.array(timer_stops_s, float)
    return clean(Recording(np.array(time_s, float), arrays, timer_stops_s=stops))


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def history(days, **options):
    return zipped({f"{day}.csv": ride(day, **options) for day in days})


FIT_START_S = 1_100_000_000
FIT_TYPES = {"B": 2, "b": 1, "H": 0x84, "i": 0x85, "I": 0x86}


def fit_messages(number, fields, rows, order="<"):
    """`fields` maps field numbers to struct codes."""
    definition = struct.pack(f"{order}BBBHB", 0x40, 0, order == ">", number, len(fields))
    definition += b"".join(bytes([field, struct.calcsize(code), FIT_TYPES[code]]) for field, code in fields.items())
    return definition + b"".join(b"\0" + struct.pack(order + "".join(fields.values()), *row) for row in rows)


def fit_records(seconds, order="<"):
    rows = [(FIT_START_S + second, 120 + second % 7, 200 + second % 50, 800 * second) for second in seconds]
    return fit_messages(20, {253: "I", 3: "B", 7: "H", 5: "I"}, rows, order)


def fit_file(*messages, file_type=4):
    body = fit_messages(0, {0: "B"}, [(file_type,)]) + b"".join(messages)
    return struct.pack("<BBHI4s", 12, 16, 2000, len(body), b".FIT") + body + b"\0\0"


def fit_sessions(*legs):
    return fit_messages(18, {2: "I", 5: "B"}, [(FIT_START_S + second, sport) for second, sport in legs])


def fit_timer(*changes):
    return fit_messages(21, {253: "I", 0: "B", 1: "B"}, [(FIT_START_S + second, 0, kind) for second, kind in changes])


def fit_ride(seconds, *more):
    return fit_file(fit_records(seconds), *more)


def stamp(second):
    """The same moment as in `fit_records`."""
    return f"{datetime(1989, 12, 31, tzinfo=UTC) + timedelta(seconds=FIT_START_S + second):%Y-%m-%dT%H:%M:%SZ}"


def tcx(*activities, sport="Biking"):
    """Each activity is a list of laps, each lap a range of seconds. The readings are those of `fit_records`."""

    def point(second):
        return (
            f"<Trackpoint><Time>{stamp(second)}</Time><DistanceMeters>{8.0 * second}</DistanceMeters>"
            f"<HeartRateBpm><Value>{120 + second % 7}</Value></HeartRateBpm>"
            f"<Extensions><ns3:TPX><ns3:Watts>{200 + second % 50}</ns3:Watts></ns3:TPX></Extensions></Trackpoint>\n"
        )

    def lap(seconds):
        summary = "<DistanceMeters>1</DistanceMeters><AverageHeartRateBpm><Value>99</Value></AverageHeartRateBpm>"
        return f'<Lap StartTime="{stamp(seconds[0])}">{summary}<Track>{"".join(map(point, seconds))}</Track></Lap>'

    body = "".join(f'<Activity Sport="{sport}">{"".join(map(lap, laps))}</Activity>' for laps in activities)
    root = '<TrainingCenterDatabase xmlns="urn:tcx" xmlns:ns3="urn:extension">'
    return f'<?xml version="1.0"?>\n{root}<Activities>{body}</Activities></TrainingCenterDatabase>'.encode()


def gpx(seconds, title="", kind=""):
    """Northwards at 11.1 m/s, with heart rate and no power."""
    points = "".join(
        f'<trkpt lat="{50 + second / 10_000:.4f}" lon="8"><time>{stamp(second)}</time>'
        f"<extensions><x:TrackPointExtension><x:hr>150</x:hr></x:TrackPointExtension></extensions></trkpt>"
        for second in seconds
    )
    track = f"<trk><name>{title}</name><type>{kind}</type><trkseg>{points}</trkseg></trk>"
    return f'<gpx xmlns="urn:gpx" xmlns:x="urn:x"><metadata><name>Other</name></metadata>{track}</gpx>'.encode()


# 4 km flat, a climb of 3 km at 6%, and 3 km down again
HILL_M = {0: 100, 4000: 100, 7000: 280, 10_000: 100}
DEGREE_M = 111_194.9


def course_points(profile_m=HILL_M, every_m=50):
    """Northwards, as (distance, latitude, altitude)."""
    distance_m = np.arange(0, max(profile_m) + 1, every_m)
    return zip(
        distance_m,
        50 + distance_m / DEGREE_M,
        np.interp(distance_m, *zip(*profile_m.items(), strict=True)),
        strict=True,
    )


def gpx_course(profile_m=HILL_M, name="Hill", tags=("trk", "trkpt"), every_m=50):
    outer, point = tags
    rows = (
        f'<{point} lat="{lat:.7f}" lon="8"><ele>{m:.1f}</ele></{point}>'
        for _, lat, m in course_points(profile_m, every_m)
    )
    body = f"<trkseg>{''.join(rows)}</trkseg>" if outer == "trk" else "".join(rows)
    return f'<gpx xmlns="urn:gpx"><{outer}><name>{name}</name>{body}</{outer}></gpx>'.encode()


def fit_course():
    rows = [(100 * int(distance_m), round(5 * (altitude_m + 500))) for distance_m, _, altitude_m in course_points()]
    return fit_file(fit_messages(20, {5: "I", 2: "H"}, rows), file_type=6)


LACTATE_STEPS = "100 1.0 110\n140 1.0 125\n180 1.3 140\n220 2.0 155\n260 4.0 170\n300 8.0 185"
