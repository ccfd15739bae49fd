"""Other programs' words for sports, as FIT names them."""

import re

WORDS = {
    "e_biking": ("ebike", "ebiking", "emountainbike"),
    "motorcycling": ("motor",),
    "cycling": ("bik", "cycl", "ride", "mtb", "spinning", "velomobile"),
    "running": ("run", "jog", "treadmill"),
    "swimming": ("swim",),
    "walking": ("walk",),
    "hiking": ("hik",),
    "rowing": ("row",),
    "cross_country_skiing": ("nordicski", "crosscountryski", "xcski", "rollerski", "backcountryski"),
    "alpine_skiing": ("ski",),
    "snowboarding": ("snowboard",),
    "snowshoeing": ("snowshoe",),
    "ice_skating": ("iceskat",),
    "inline_skating": ("skat",),
    "paddling": ("kayak", "canoe", "paddl"),
    "surfing": ("surf",),
    "sailing": ("sail",),
    "rock_climbing": ("climb",),
    "golf": ("golf",),
    "soccer": ("soccer", "football"),
    "tennis": ("tennis", "badminton", "squash", "pickleball", "racquet", "padel"),
    "fitness_equipment": ("elliptical", "stair"),
    "training": (
        "workout",
        "weighttraining",
        "strength",
        "yoga",
        "gym",
        "crossfit",
        "pilates",
        "hiit",
        "intervaltraining",
    ),
    "other": ("wheelchair", "basketball", "volleyball", "cricket", "dance"),
}
# Strava's older GPX files give a number.
STRAVA_NUMBERS = {"1": "cycling", "4": "hiking", "9": "running", "10": "walking"}


def sport_of(label: str) -> str | None:
    """None for a word that is not known, such as TCX's Other."""
    word = re.sub("[^a-z0-9]", "", label.lower())
    found = (sport for sport, parts in WORDS.items() if any(_is_part(part, word) for part in parts))
    return STRAVA_NUMBERS.get(word) or next(found, None)


def _is_part(part: str, word: str) -> bool:
    # A "racebike" is no e-bike.
    return word.startswith(part) if part.startswith(("eb", "em")) else part in word


def is_indoor(label: str) -> bool | None:
    return bool(re.search("indoor|virtual|treadmill|spinning", label.lower())) or None
