"""Recordings that overlap in time are one ride, which uses the richest. The order of arrival makes no difference."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from enum import Enum, auto
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Q
from django.dispatch import Signal

from athletes import services
from athletes.models import Ride, RideCurves, Source, Upload
from athletes.rides import Measured, adopt
from pulseline.jobs.events import record_events
from pulseline.teams.locking import team_transaction

# Of the shorter recording
SAME_SHARE = 0.5
# Two recordings of one ride start no further apart than a ride can last.
REACH = timedelta(days=3)
NOTABLE_LOSS_S = 600
# Sent before the ride that is `gone` is deleted, so that what people wrote about it can move to the one `kept`
ride_merged = Signal()


class Placed(Enum):
    NEW = auto()
    RICHER = auto()
    POORER = auto()
    IDENTICAL = auto()


@dataclass
class Arrival:
    source: Source
    measured: Measured
    placed: Placed = Placed.NEW


def place(upload: Upload, arrivals: Sequence[Arrival]) -> None:
    """Give each arrival its ride, within the team's transaction. An identical one is not saved."""
    stored = Source.objects.filter(athlete=upload.athlete).order_by()
    twins = {one.fingerprint: one for one in stored.filter(fingerprint__in=[a.source.fingerprint for a in arrivals])}
    alone, overlapping = list[Arrival](), list[Arrival]()
    for arrival in arrivals:
        source = arrival.source
        if twins.setdefault(source.fingerprint, source) is not source:
            arrival.placed = Placed.IDENTICAL
        else:
            others = [*_during(source), *(earlier.source for earlier in alone + overlapping)]
            (overlapping if any(_are_same(source, other) for other in others) else alone).append(arrival)
    _add_rides(upload, alone)
    for arrival in overlapping:
        _join(upload, arrival)
    for arrival in arrivals:
        if arrival.placed == Placed.IDENTICAL:
            _lend_title(arrival.source, twins[arrival.source.fingerprint])
    # A later arrival may have moved an earlier one to another ride.
    sources = stored.filter(fingerprint__in=twins).select_related("ride")
    ride_of = {source.fingerprint: source.ride for source in sources} if len(alone) < len(arrivals) else {}
    for arrival in arrivals:
        arrival.source.ride = ride_of.get(arrival.source.fingerprint) or arrival.source.ride


@team_transaction()
def prefer(source: Source) -> None:
    """Use this recording, though another is richer."""
    services.reload(source)
    rivals = [one.pk for one in _cluster(source) if one.ride_id == source.ride_id or _are_same(one, source)]
    Source.objects.filter(pk__in=rivals).update(preferred=Q(pk=source.pk))
    _regroup(_cluster(source))
    source.refresh_from_db()


@team_transaction()
def separate(source: Source) -> None:
    """Make this recording a ride of its own, as when its clock was wrong or it is someone else's."""
    services.reload(source)
    if source.in_use:
        raise ValidationError("The ride uses this recording. Use another first.")
    Source.objects.filter(pk=source.pk).update(is_matched=False, preferred=False)
    _regroup(_cluster(source))
    source.refresh_from_db()


def overlapping_ride_ids(athlete_id: int) -> set[int]:
    """Rides that would count as one, and are two because a start time was edited."""
    ids, running = set[int](), list[Any]()
    sources = Source.objects.filter(athlete_id=athlete_id).order_by("start_time")
    for source in sources.values_list("ride_id", "start_time", "end_time", "spans_s", "is_matched", named=True):
        running = [*(one for one in running if one.end_time > source.start_time), source]
        for one in running:
            if one.ride_id != source.ride_id and _are_same(one, running[-1]):
                ids |= {one.ride_id, source.ride_id}
    return ids


def _add_rides(upload: Upload, arrivals: Sequence[Arrival]) -> None:
    curves = []
    for arrival in arrivals:
        arrival.source.ride = Ride(
            athlete=upload.athlete, upload=upload, notes=arrival.source.notes, **_description([arrival.source])
        )
        curves.append(adopt(arrival.source.ride, arrival.source, arrival.measured))
    rides = Ride.objects.bulk_create(arrival.source.ride for arrival in arrivals)
    Source.objects.bulk_create(arrival.source for arrival in arrivals)
    RideCurves.objects.bulk_create(curves)
    record_events("ride.saved", athlete_id=upload.athlete_id, object_ids=[ride.pk for ride in rides])


def _join(upload: Upload, arrival: Arrival) -> None:
    source = arrival.source
    _regroup([*_cluster(source), source], upload, {source.fingerprint: arrival.measured})
    if not source.in_use:
        arrival.placed = Placed.POORER
    elif source.ride.revision > 1:
        arrival.placed = Placed.RICHER


def _lend_title(copy: Source, twin: Source) -> None:
    """Strava's export holds the very files that Garmin's does, and knows their titles."""
    if copy.title and Source.objects.filter(pk=twin.pk, title="").update(title=copy.title):
        untitled = Ride.objects.filter(sources=twin.pk, title="")
        record_events("ride.saved", athlete_id=twin.athlete_id, object_ids=list(untitled.values_list("pk", flat=True)))
        untitled.update(title=copy.title)


def _during(source: Source) -> list[Source]:
    starts = (source.start_time - REACH, min(source.end_time, source.start_time + REACH))
    stored = Source.objects.filter(athlete_id=source.athlete_id, start_time__range=starts)
    return list(stored.filter(end_time__gt=source.start_time).order_by())


def _cluster(source: Source) -> list[Source]:
    """The stored sources that are linked to this one, by overlap or by their ride, at any remove."""
    cluster, fresh = list[Source](), [source]
    while fresh:
        ride_ids = {other.ride_id for one in fresh for other in _during(one) if _are_same(one, other)}
        ride_ids |= {one.ride_id for one in fresh if one.pk}
        fresh = list(Source.objects.filter(ride_id__in=ride_ids - {one.ride_id for one in cluster}))
        cluster += fresh
    return cluster


def _regroup(
    sources: Sequence[Source],
    upload: Upload | None = None,
    measured: Mapping[str, Measured] | None = None,
) -> None:
    before = [source for source in sources if source.pk]
    rides = list(Ride.objects.filter(pk__in={source.ride_id for source in before}).order_by("pk"))
    described = {ride.pk: _description(one for one in before if one.ride_id == ride.pk) for ride in rides}
    groups = _groups(sources)
    homes = [
        [ride for ride in rides if any(one.samples_file.name == ride.samples_name for one in group)] for group in groups
    ]
    for group, home in zip(groups, homes, strict=True):
        leader = group[0]
        ride = home[0] if home else Ride(athlete_id=leader.athlete_id, upload=upload)
        for merged in home[1:]:
            _inherit(ride, merged, described[merged.pk])
        for name, value in _description(group).items():
            # What a person has edited stays.
            if not home or getattr(ride, name) == described[ride.pk][name]:
                setattr(ride, name, value)
        is_replaced = ride.samples_name != leader.samples_file.name
        curves = adopt(ride, leader, (measured or {}).get(leader.fingerprint)) if is_replaced else None
        ride.notes = _notes(group, groups)
        ride.save()
        if curves:
            curves.save()
        for source in group:
            if source.ride_id != ride.pk:
                source.ride = ride
                source.save()
        record_events("ride.saved", athlete_id=ride.athlete_id, object_ids=[ride.pk])
    for home in homes:
        for merged in home[1:]:
            ride_merged.send(Ride, gone=merged, kept=home[0])
            services.delete(merged)


def _groups(sources: Iterable[Source]) -> list[list[Source]]:
    """Each is one ride, its leader first. No two leaders overlap."""
    ranked = _ranked(sources)
    # Two parts with power may be worth more together than a whole without, though each alone is worth less.
    densest = sorted(ranked, key=lambda one: (one.preferred, one.richness / _recorded_s(one)), reverse=True)
    leaders = max(_leaders(ranked), _leaders(densest), key=lambda chosen: sum(one.richness for one in chosen))
    groups = [[leader] for leader in leaders]
    for source in ranked:
        if source not in leaders:
            max(groups, key=lambda group: _overlap_s(source, group[0])).append(source)
    return groups


def _leaders(ordered: Iterable[Source]) -> list[Source]:
    leaders: list[Source] = []
    for source in ordered:
        if not any(_are_same(source, leader) for leader in leaders):
            leaders.append(source)
    return leaders


def _notes(group: Sequence[Source], groups: Sequence[Sequence[Source]]) -> list[str]:
    missed_s = max(_recorded_s(one) - sum(_overlap_s(one, other[0]) for other in groups) for one in group)
    longer = f"Another recording of this ride has {missed_s // 60:.0f} minutes more, which are not counted. See Files."
    return group[0].notes + [longer] * (len(group) > 1 and missed_s > NOTABLE_LOSS_S)


def _ranked(sources: Iterable[Source]) -> list[Source]:
    return sorted(sources, key=lambda one: (one.preferred, one.richness, one.fingerprint), reverse=True)


def _description(sources: Iterable[Source]) -> dict[str, Any]:
    ranked = _ranked(sources)
    return {
        "title": next((source.title for source in ranked if source.title), ""),
        "sport": max(ranked, key=lambda source: source.names_sport).sport,
        "indoor": any(source.indoor for source in ranked),
        "power_meter": next((source.power_meter for source in ranked if source.power_meter), ""),
    }


def _inherit(ride: Ride, merged: Ride, described: Mapping[str, Any]) -> None:
    """Two parts have turned out to be one ride. Keep what people entered on the part that goes."""
    if merged.title != described["title"]:
        ride.title = " / ".join(filter(None, [ride.title, merged.title]))[:200]
    if merged.power_meter != described["power_meter"]:
        ride.power_meter = merged.power_meter
    for name in ("perceived_effort", "manual_ftp_w"):
        setattr(ride, name, max(getattr(ride, name) or 0, getattr(merged, name) or 0) or None)
    ride.feel = min(filter(None, [ride.feel, merged.feel]), default=None)
    if merged.manual_load is not None:
        ride.manual_load = (ride.manual_load or 0) + merged.manual_load
    for name in ("use_heart_rate", "use_power", "counts_for_bests"):
        setattr(ride, name, getattr(ride, name) and getattr(merged, name))
    ride.samples_name = ""


def _are_same(one: Source, other: Source) -> bool:
    if not (overlap_s := _overlap_s(one, other)):
        return False
    return overlap_s >= SAME_SHARE * min(_recorded_s(one), _recorded_s(other))


def _recorded_s(source: Source) -> int:
    return sum(end - first for first, end in source.spans_s)


def _overlap_s(one: Source, other: Source) -> float:
    lead = other.start_time - one.start_time
    if abs(lead) > REACH or not (one.is_matched and other.is_matched):
        return 0
    lead_s = lead.total_seconds()
    return sum(
        max(min(end, other_end + lead_s) - max(first, other_first + lead_s), 0)
        for first, end in one.spans_s
        for other_first, other_end in other.spans_s
    )
