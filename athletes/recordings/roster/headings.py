"""What coaches call the columns."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from athletes.recordings.lab.vocabulary import POUND_KG, words

NAMES = {
    "name": "(athlete|rider|full|member)s? ?name|name|athlete|rider|cyclist|member|nom complet|nombre completo|naam",
    "first_name": "(first|given|fore) ?names?|first|vorname|prenom|voornaam|nombre|nome",
    "last_name": "(last|family|sur) ?name|last|nachname|nom|achternaam|apellidos?|cognome",
    "email": "(athlete |rider )?e ?mail( ?add?ress?e?)?|mail|courriel|correo",
    "group": "(training )?group|squad|category|gruppe|groupe|grupo",
    "sex": "sex|gender|m f|f m|geschlecht|sexe|sexo",
    "birth_year": "birth ?(year|date|day)|(year|date) of birth|d ?o ?b|yob|born|"
    "geburts(datum|jahr)|jahrgang|date de naissance",
    "time_zone": "time ?zone|tz",
    "weight_kg": "(body ?)?(weight|mass)|wt|gewicht|poids|peso",
    "ftp_w": "(current |cycling |bike )?ftp|(functional )?threshold power|threshold(?= w)",
    "threshold_hr_bpm": "lthr|fthr|thr|(lactate )?threshold (hr|heart ?rate)|(hr|heart ?rate) threshold|lt hr",
    "resting_hr_bpm": "rhr|rest(ing)? ?(hr|heart ?rate)|(hr|heart ?rate) ?rest(ing)?|ruhepuls",
    "max_hr_bpm": "mhr|max(imum|imal)? ?(hr|heart ?rate)|(hr|hf|fc|heart ?rate) ?max(imum)?|maximalpuls",
    "critical_power_w": "cp|critical power",
    "w_prime_j": "w ?prime|awc|frc",
}
WATTS, BEATS = {"w": 1, "watts?": 1}, {"bpm": 1, "1 min": 1}
# What each unit is in the stored one
UNITS: dict[str, Mapping[str, float]] = {
    "weight_kg": {"kgs?|kilo(gram)?s?": 1, "lbs?|pounds?": POUND_KG},
    "w_prime_j": {"j|joules?": 1, "k ?j": 1000},
    **dict.fromkeys(("ftp_w", "critical_power_w"), WATTS),
    **dict.fromkeys(("threshold_hr_bpm", "resting_hr_bpm", "max_hr_bpm"), BEATS),
}
# A hint at how the cells are written, such as "(dd/mm/yyyy)" or "(M/F)"
HINT = re.compile(r"(\b(d+|m+|y+|f|optional|required)\b ?)*")


class Heading(NamedTuple):
    field: str
    # None if it names no unit
    factor: float | None = None


@lru_cache(maxsize=4096)
def heading_of(text: str) -> Heading | None:
    """None also for a known name with another unit, such as FTP in W/kg."""
    plain = words(
        re.sub(r"^\W*w ?['’′`\xb4]", "w prime ", text, flags=re.IGNORECASE).replace("_", " ").replace("#", " number")
    )
    for field, names in NAMES.items():
        if found := re.fullmatch(rf"(?:{names})(?: (?:in )?(?P<rest>.*))?", plain):
            if HINT.fullmatch(rest := found["rest"] or ""):
                return Heading(field)
            if factor := unit_factor(field, rest):
                return Heading(field, factor)
    return None


def unit_factor(field: str, unit: str) -> float | None:
    return next((factor for names, factor in UNITS.get(field, {}).items() if re.fullmatch(names, unit)), None)
