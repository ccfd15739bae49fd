"""A ride's route in Web Mercator, for an SVG. Map tiles lie under it only if the operator has named a server."""

from dataclasses import dataclass
from itertools import product
from math import floor, log2

import numpy as np
from django.conf import settings

from athletes.recordings.samples import Samples
from frontend import units
from frontend.charts.parts import Timeline

WIDTH, HEIGHT, MARGIN = 400, 300, 20
TILE_PIXELS, DEEPEST_ZOOM = 256, 16
EQUATOR_M, FURTHEST_LATITUDE_DEG = 40_075_017, 85
# A trainer's ride has one position, give or take the receiver's error.
LEAST_SPAN_M = 50


@dataclass(frozen=True)
class Route:
    points: list[str]
    minutes: str
    scale_width: int
    scale: str
    # The address of each, and its left, top, width and height in percent
    tiles: list[tuple[str, ...]]


def route_of(samples: Samples) -> Route | None:
    known = np.isfinite(samples["latitude_deg"] + samples["longitude_deg"])
    if not known.any():
        return None
    latitude = np.radians(samples["latitude_deg"][known].clip(-FURTHEST_LATITUDE_DEG, FURTHEST_LATITUDE_DEG))
    # The world is one wide and one high.
    east = np.unwrap(samples["longitude_deg"][known], period=360) / 360 + 0.5
    south = 0.5 - np.arcsinh(np.tan(latitude)) / (2 * np.pi)
    timeline, world_m = Timeline(samples), EQUATOR_M * np.cos(latitude.mean())
    places = np.array([timeline.thin(values, known, decimals=12) for values in (east, south)]).T
    places, minutes = places[is_drawn := np.isfinite(places[:, 0])], timeline.minutes[is_drawn]
    spans, size = np.ptp(places, axis=0), np.array([WIDTH, HEIGHT])
    if spans.max() * world_m < LEAST_SPAN_M:
        return None
    scale = 1 / (spans / (size - 2 * MARGIN)).max()
    corner = places.min(axis=0) + (spans - size / scale) / 2
    room_m = WIDTH / 4 / scale * world_m
    unit = units.current().distance if room_m >= units.current().distance.size else units.current().height
    lengths = (first * 10**zeros for first, zeros in product((1, 2, 5), range(7)))
    length = max(one for one in lengths if unit.stored(one) <= room_m)
    return Route(
        points=[f"{x:.1f},{y:.1f}" for x, y in ((places - corner) * scale).tolist()],
        minutes=" ".join(map(str, minutes.tolist())),
        scale_width=round(unit.stored(length) / world_m * scale),
        scale=f"{length:,} {unit.name}",
        tiles=_tiles(corner[0], corner[1], scale) if settings.TILE_URL else [],
    )


def _tiles(west: float, north: float, scale: float) -> list[tuple[str, ...]]:
    zoom = min(max(round(log2(scale / TILE_PIXELS)), 0), DEEPEST_ZOOM)
    count, tiles = 2**zoom, []
    columns = range(floor(west * count), floor((west + WIDTH / scale) * count) + 1)
    rows = range(max(floor(north * count), 0), min(floor((north + HEIGHT / scale) * count) + 1, count))
    for x, y in product(columns, rows):
        shares = np.array([x / count - west, y / count - north, 1 / count, 1 / count]) * scale / (2 * [WIDTH, HEIGHT])
        address = settings.TILE_URL.replace("{z}", str(zoom)).replace("{x}", str(x % count)).replace("{y}", str(y))
        tiles.append((address, *(f"{share:.3%}" for share in shares)))
    return tiles
