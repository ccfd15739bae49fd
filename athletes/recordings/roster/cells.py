"""One cell of a roster as a value. A `ValueError` says what is wrong with it."""

import re
import unicodedata
from datetime import UTC, date, datetime, timedelta
from functools import cache
from zoneinfo import available_timezones

from athletes.recordings.lab.vocabulary import words
from athletes.recordings.roster.headings import unit_factor

SEXES = {
    "female": "f|w|female|woman|women|girl|weiblich|femme|mujer",
    "male": "m|male|man|men|boy|mannlich|homme|hombre|h",
}
UNSTATED_SEX = "x|d|other|diverse?|non ?binary|nb|prefer not to say|unknown"
AMOUNT = re.compile(r"\+?(\d[\d.,'’ ]*(?:e[+-]?\d{1,2})?) ?([^\d]*)")
YEAR = r"(?:19|20)\d\d"
SPREADSHEET_EPOCH = date(1899, 12, 30)


def amount(field: str, cell: str) -> tuple[float, float | None]:
    """The number, and the factor of any unit beside it.

    A lone mark is read as a decimal one. Only W′ runs to thousands, and 21,500 J is the same as 21.500 kJ.
    """
    if not (found := AMOUNT.fullmatch(unicodedata.normalize("NFKC", cell).lower())):
        raise ValueError("is not a number.")
    digits, unit = re.sub("['’ ]", "", found[1]), words(found[2])
    if found[2] and not unit_factor(field, unit):
        raise ValueError("has a unit that is not known here.")
    *groups, decimals = re.split("[.,]", digits)
    if any(len(group) != 3 for group in groups[1:]):
        raise ValueError("is not a number.")
    return float(f"{''.join(groups)}.{decimals}" if groups else decimals), unit_factor(field, unit)


def sex(cell: str) -> str | None:
    found = next((name for name, spellings in SEXES.items() if re.fullmatch(spellings, words(cell))), None)
    if not (found or re.fullmatch(UNSTATED_SEX, words(cell))):
        raise ValueError("is neither female nor male. Leave it empty if it is not to be given.")
    return found


def birth_year(cell: str) -> int:
    """Only the year is kept, so the order of day and month does not matter."""
    # A spreadsheet may have formatted the year as a number.
    text = re.sub(
        r"^([12])[., ](?=\d{3}$)", r"\1", re.sub(r"(?<=\d{3})[.,]0+$", "", unicodedata.normalize("NFKC", cell))
    )
    if re.fullmatch(r"\d{5}", text):
        return (SPREADSHEET_EPOCH + timedelta(days=int(text))).year
    if found := re.fullmatch(rf"({YEAR})(?:0[1-9]|1[0-2])[0-3]\d|[0-3]?\d[0-3]\d({YEAR})", text):
        return int(found[1] or found[2])
    if found := re.search(rf"(?<!\d){YEAR}(?!\d)", text):
        return int(found[0])
    if found := re.fullmatch(r"(\d\d?)[./ -](?:\d\d?|[^\W\d]+)[./ -](\d\d)", text):
        this_year, year = datetime.now(UTC).year, int(found[1] if int(found[1]) > 31 else found[2])
        return this_year - (this_year - year) % 100
    raise ValueError("is neither a year nor a date.")


def time_zone(cell: str) -> str:
    if not (name := _zones().get(cell.casefold().replace(" ", "_"))):
        raise ValueError("is not a time zone such as Europe/Paris.")
    return name


def email(cell: str) -> str:
    """Also as a mail program copies it, after a name."""
    return re.sub(r"^mailto:|^.*<|>$", "", cell.lower())


@cache
def _zones() -> dict[str, str]:
    return {name.casefold(): name for name in available_timezones()}
