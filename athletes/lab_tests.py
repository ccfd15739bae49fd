"""Adding and changing gas tests, and turning any test's thresholds into zones."""

import hashlib
from collections.abc import Callable, Mapping
from datetime import date
from typing import Any, TypeVar

from django.core.exceptions import ValidationError
from django.core.files import File
from django.core.files.base import ContentFile
from django.db.models import Q, QuerySet

from athletes import services
from athletes.metrics.lab import Maximality
from athletes.models import Athlete, LabTest, LactateTest, ModelledSport, ZoneSet
from athletes.models.lab import Tested
from athletes.models.validators import reading
from athletes.profiles import History, Profile, profile_on
from athletes.recordings.archives import read_limited
from athletes.recordings.columnar import dump_samples
from athletes.recordings.lab import carts
from athletes.recordings.lab.alignment import read_power_file
from athletes.recordings.lab.finder import Column
from athletes.recordings.lab.sheets import MAX_BYTES
from athletes.uploads import file_label
from pulseline import files
from pulseline.teams.locking import team_transaction

Test = TypeVar("Test", LabTest, LactateTest)


def create_lab_test(
    athlete: Athlete,
    file: File,
    *,
    columns: Mapping[int, str] | None = None,
    time_unit: str = "",
    power_file: File | None = None,
    **values: Any,
) -> LabTest:
    """`values` are the test's fields. A weight among them comes before the file's, and that before the profile's."""
    given = {name: value for name, value in values.items() if value not in (None, "")}
    test = LabTest(athlete=athlete, **{"date": athlete.local_date()} | given, original_name=file_label(file.name))
    usual_kg = profile_on(athlete, test.date).weight_kg
    with reading("file"):
        content = read_limited(file, MAX_BYTES)
        cart = carts.read_cart(content, columns, time_unit, test.weight_kg or usual_kg)
    test.fingerprint, test.notes = hashlib.sha256(content).hexdigest(), cart.notes
    test.columns, test.time_unit = dict(columns or {}), time_unit
    test.weight_kg, test.assumed_kg = test.weight_kg or cart.weight_kg or usual_kg, cart.assumed_kg
    if cart.on_treadmill and "sport" not in given:
        test.sport = ModelledSport.RUNNING
    with files.new_files(athlete.pk) as store:
        test.original, test.samples_file = store(ContentFile(content)), store(ContentFile(dump_samples(cart.samples)))
        stored = _stored_power(store, power_file, test.protocol)
        with team_transaction():
            if twin := LabTest.objects.filter(athlete=athlete, fingerprint=test.fingerprint).first():
                raise ValidationError({"file": f"This file is already stored, as the lab test of {twin.date}."})
            services.edit(test, stored)
    return test


def edit_lab_test(test: LabTest, **values: Any) -> None:
    """A `power_file` replaces the protocol or the file before it, and None removes the file. Either, or a new
    protocol, has its offset found anew.
    """
    changes = {"power_original": "", "power_samples_file": ""} if "power_file" in values else {}
    with files.new_files(test.athlete_id) as store:
        if stored := _stored_power(store, values.pop("power_file", None), values.get("protocol")):
            values["protocol"] = ""
        with team_transaction():
            services.reload(test)
            for name in changes:
                files.discard_on_commit(getattr(test, name).name)
            is_new_power = changes or values.get("protocol", test.protocol) != test.protocol
            services.edit(test, ({"offset_s": None} if is_new_power else {}) | values | changes | stored)


def preview(file: File) -> list[Column]:
    file.seek(0)
    with reading("file"):
        return carts.preview(read_limited(file, MAX_BYTES))


@team_transaction()
def set_zones(test: Tested) -> ZoneSet:
    """Three zones from the day of the test, for each sensor that it has at both thresholds."""
    if not (bounds := test.zone_bounds):
        raise ValidationError(
            "Zones need both thresholds, with power or heart rate rising from the first to the second."
        )
    key = {"athlete": test.athlete, "date": test.date, "sport": test.sport}
    zones = ZoneSet.objects.filter(**key).first() or ZoneSet(**key)
    services.edit(zones, {f"{field.partition('_')[0]}_scheme": None for field in bounds} | bounds)
    return zones


def counted_tests(athlete_id: int) -> QuerySet[LabTest]:
    """Those that the oxygen models, which are for cycling, may use."""
    return LabTest.objects.filter(athlete_id=athlete_id, sport=ModelledSport.CYCLING, excluded=False)


def earlier_tests(test: Test) -> QuerySet[Test]:
    """Of the same kind and sport, newest first."""
    is_earlier = Q(date__lt=test.date) | Q(date=test.date, pk__lt=test.pk)
    return type(test).objects.filter(is_earlier, athlete_id=test.athlete_id, sport=test.sport)


def maximality(test: LabTest, history: History) -> Maximality:
    profile = history.on(test.date, test.sport)
    max_bpm, is_known = likely_max_hr_bpm(test.athlete, profile, test.date), bool(profile.given("max_hr_bpm"))
    return Maximality.judged(test.has_plateau, test.peak_exchange_ratio, test.peak_hr_bpm, max_bpm, is_known)


def likely_max_hr_bpm(athlete: Athlete, profile: Profile, day: date) -> float | None:
    """An estimate from rides is low for whoever never goes all-out, so it is raised to Tanaka's from the age."""
    by_age_bpm = 208 - 0.7 * (day.year - athlete.birth_year) if athlete.birth_year else 0
    return profile.given("max_hr_bpm") or max(profile.max_hr_bpm or 0, by_age_bpm) or None


def _stored_power(store: Callable[[File], str], power_file: File | None, protocol: str | None) -> dict[str, str]:
    if not power_file:
        return {}
    if protocol:
        raise ValidationError({"protocol": "Give either a protocol or a power file."})
    with reading("power_file"):
        samples = read_power_file(content := read_limited(power_file))
    return {
        "power_original": store(ContentFile(content)),
        "power_samples_file": store(ContentFile(dump_samples(samples))),
    }
