"""Simulated two-hour rides as a head unit and a web service write them: every second, with every usual sensor."""

import struct
from functools import cache

import numpy as np

from tests.support import files

FIT_EPOCH_S = 631_065_600
# Field number: (name, NumPy type, FIT base type)
RECORD = {
    253: ("stamp", "<u4", 0x86),
    0: ("latitude", "<i4", 0x85),
    1: ("longitude", "<i4", 0x85),
    5: ("distance", "<u4", 0x86),
    2: ("altitude", "<u2", 0x84),
    6: ("speed", "<u2", 0x84),
    7: ("power", "<u2", 0x84),
    3: ("heart_rate", "u1", 2),
    4: ("cadence", "u1", 2),
    13: ("temperature", "i1", 1),
}
POINT = """
          <Trackpoint>
            <Time>DAY{:02}:{:02}:{:02}.000Z</Time>
            <Position>
              <LatitudeDegrees>{:.14f}</LatitudeDegrees>
              <LongitudeDegrees>{:.14f}</LongitudeDegrees>
            </Position>
            <AltitudeMeters>{}</AltitudeMeters>
            <DistanceMeters>{}</DistanceMeters>
            <HeartRateBpm>
              <Value>{:.0f}</Value>
            </HeartRateBpm>
            <Cadence>{:.0f}</Cadence>
            <Extensions>
              <ns3:TPX>
                <ns3:Speed>{}</ns3:Speed>
                <ns3:Watts>{:.0f}</ns3:Watts>
              </ns3:TPX>
            </Extensions>
          </Trackpoint>"""


@cache
def simulated(variant):
    samples = files.ride_samples(variant, 120)
    distance_m = samples["distance_m"]
    return {
        "latitude": 47 + 0.1 * np.sin(distance_m / 11_000),
        "longitude": 8 + 0.15 * np.cos(distance_m / 11_000),
        "altitude": samples["altitude_m"],
        "distance": distance_m,
        "heart_rate": samples["heart_rate_bpm"],
        "cadence": samples["cadence_rpm"],
        "speed": np.diff(distance_m, prepend=0),
        "power": samples["power_w"],
    }


def fit(start, variant=0):
    ride = simulated(variant)
    records = np.zeros(7200, [("header", "u1"), *((name, code) for name, code, _ in RECORD.values())])
    scales = {"latitude": 2**31 / 180, "longitude": 2**31 / 180, "distance": 100, "altitude": 5, "speed": 1000}
    for name, values in ride.items():
        records[name] = (values + 500 * (name == "altitude")) * scales.get(name, 1)
    records["stamp"], records["temperature"] = start.timestamp() - FIT_EPOCH_S + np.arange(7200), 18
    fields = b"".join(bytes([number, int(code[-1]), base]) for number, (_, code, base) in RECORD.items())
    return files.fit_file(struct.pack("<BBBHB", 0x40, 0, 0, 20, len(RECORD)), fields, records.tobytes())


@cache
def tcx_points(variant):
    rows = zip(*(values.tolist() for values in simulated(variant).values()), strict=True)
    return "".join(POINT.format(9 + s // 3600, s // 60 % 60, s % 60, *row) for s, row in enumerate(rows)).encode()


def tcx(start, variant=0):
    """It starts at 09:00 on that day."""
    points = tcx_points(variant).replace(b"DAY", f"{start:%Y-%m-%d}T".encode())
    head, _, tail = files.tcx([range(1)]).replace(b"</Trackpoint>", b"<Trackpoint>").split(b"<Trackpoint>")
    return head + points + tail
