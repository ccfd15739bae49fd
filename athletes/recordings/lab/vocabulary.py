"""What carts and coaches call each quantity, and its units. Both are compared as lower-case words without accents."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

PER_MINUTE = {r"bpm|rpm|(\w{1,12} )?min(ute| ?1)?": 1.0}
GAS = {"ml( min| m|min)?( 1)?": 1.0, "l( min| m|min|pm)?( 1)?": 1000.0}
PRESSURE = {"mm ?hg|torr": 1.0, "kpa": 7.50062}
SECONDS = {"s|secs?|seconds?|sek": 1.0}
TIME_UNITS = {"s": 1.0, "min": 60.0, "ms": 0.001}
# They say under which conditions a volume holds, or nothing at all.
QUALIFIERS = re.compile(r"\b(stpd|btps|atps|abs|absolute?|in|avg|mean)\b")
# How much a dry, cold volume grows in the lungs
STPD_TO_BTPS = 1.21
LONGEST_HEADING = 80


class Quantity(NamedTuple):
    label: str
    # Best first
    names: str
    # Each with its factor to the unit that ends the quantity's name; 0 where the cells must tell
    units: Mapping[str, float]


QUANTITIES = {
    "time_s": Quantity(
        "Time",
        "time|t|zeit|tid|temps|tiempo|tempo|tijd|elapsed time|elapsed|test time|testzeit|secs|seconds|timestamp",
        SECONDS | {"min|mins|minutes?": 60, "ms|msec": 0.001, "(hh? )?(mm?|min) (ss|sec|s)( z+| ms| 0+)?": 0},
    ),
    "vo2_ml_min": Quantity("VO2", "vo2|v o2|v02|oxygen uptake|oxygen consumption|o2 uptake|sauerstoffaufnahme", GAS),
    "vo2_ml_min_kg": Quantity(
        "VO2 per kg", "vo2 kg|vo2kg|v o2 kg|vo2 rel|rel vo2|vo2|v o2", {"ml (kg( 1)? m(in)?|min( 1)? kg|kg)( 1)?": 1}
    ),
    "vco2_ml_min": Quantity("VCO2", "vco2|v co2|vc02|carbon dioxide output|co2 output", GAS),
    "ventilation_l_min": Quantity(
        "Ventilation", "ve|v e|ventilation|minute ventilation|amv", {"l( min|min|pm)?( 1)?": 1, "ml min": 0.001}
    ),
    "breaths_per_min": Quantity(
        "Breathing rate",
        "breaths per min|rf|bf|af|fr|fb|breathing rate|breathing frequency|respiratory rate|atemfrequenz|rr",
        PER_MINUTE,
    ),
    "heart_rate_bpm": Quantity(
        "Heart rate", "heart rate|heartrate|hr|hf|fc|puls|pulse|herzfrequenz|frequence cardiaque", PER_MINUTE
    ),
    "power_w": Quantity(
        "Power",
        "power|power output|watts|watt|work rate|workrate|workr|work r|wr|workload|work w|work watts|"
        "leistung|puissance|potencia|potenza|effekt|"
        "belastning|charge|last|load|load1|load2|load3|p|w",
        {"w|watts?": 1},
    ),
    "cadence_rpm": Quantity("Cadence", "cadence|rpm|cad|revolution|trittfrequenz|drehzahl|kadens", PER_MINUTE),
    "end_tidal_o2_mmhg": Quantity("End-tidal O2", "peto2|pet o2|end tidal o2", PRESSURE),
    "end_tidal_co2_mmhg": Quantity("End-tidal CO2", "petco2|pet co2|end tidal co2", PRESSURE),
    "lactate_mmol_l": Quantity(
        "Lactate", "lactate|blood lactate|laktat|lactato|lattato|bla|lac|la", {"mmol( l)?( 1)?|mm": 1, "mg dl": 0.111}
    ),
    # These only stand in for others, or show that the test was on a treadmill.
    "tidal_volume_l": Quantity("", "vt|tv|vtex|vex|tidal volume", {"l": 1, "ml": 0.001}),
    "breath_in_s": Quantity("", "ti|tin", SECONDS),
    "breath_out_s": Quantity("", "te|tex", SECONDS),
    "speed_km_h": Quantity(
        "", "speed|geschw|geschwindigkeit|vitesse|hastighet|fart|v", {"km ?h|kph": 1, "mph": 1.609, "m s": 3.6}
    ),
    "slope_pct": Quantity("", "grade|slope|incline|elevation|steig|steigung|pente|stigning", {"percent": 1}),
}
WEIGHT = re.compile(
    r"(?:^|\|) *(?:(?:body ?)?(?:weight|mass)|(?:k\w{1,2}rper)?gewicht|poids|vekt|vikt|peso)"
    r"[ _(\[]*(kg|lbs?|pounds)?[)\] :=]*\|{0,3}"
    r" *(\d+(?:[.,]\d+)?)(?![\d:/-])[ |]*(kg|lb|pound)?(?:s?[ |]*(\d+(?:[.,]\d+)?)[ |]*kg)?",
    re.IGNORECASE,
)
POUND_KG = 0.45359237


class Meaning(NamedTuple):
    quantity: str
    # The lower, the surer
    rank: int
    # 0 where no unit is stated
    factor: float


def words(cell: str) -> str:
    # R and pandas number the headings that repeat.
    plain = re.sub(r"\.+\d+$|['’`\xb4′˙]", "", cell[:LONGEST_HEADING]).lower().replace("%", " percent ")
    parted = unicodedata.normalize("NFKD", re.sub(r"\w/$", r"\g<0>per", plain))
    return " ".join(re.findall(r"[a-z0-9]+", re.sub("[\u0300-\u036f]", "", parted)))


@lru_cache(maxsize=4096)
def meaning(heading: str, beneath: str = "") -> Meaning | None:
    """Both are `words`. A unit that the quantity cannot have rules it out, as with W in kcal."""
    return next(
        _meanings(re.sub("^(avg|average|mean) ", "", heading), "" if heading.endswith(f" {beneath}") else beneath), None
    )


def _meanings(heading: str, beneath: str) -> Iterator[Meaning]:
    for quantity, (_, names, units) in QUANTITIES.items():
        for rank, name in enumerate(names.split("|")):
            if not f"{heading} ".startswith(f"{name} "):
                continue
            stated = [" ".join(QUALIFIERS.sub("", part).split()) for part in (heading[len(name) :], beneath)]
            factors = [_factor(units, unit) for unit in stated if unit]
            if None not in factors:
                factor = next(filter(None, factors), 0)
                if quantity == "ventilation_l_min" and "stpd" in f"{heading} {beneath}":
                    rank, factor = rank + len(names), STPD_TO_BTPS
                yield Meaning(quantity, rank, factor)


def _factor(units: Mapping[str, float], unit: str) -> float | None:
    return next((factor for pattern, factor in units.items() if re.fullmatch(pattern, unit)), None)
