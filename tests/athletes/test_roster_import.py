import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from athletes.recordings.roster.table import read_roster
from athletes.recordings.samples import UnreadableError
from tests.support import files
from tests.support.days import day

CLEAN = "Name,Email,Sex,Born,Weight (kg),FTP,W'\nZoë Müller,zoe@example.com,F,2008,54.5,210,14500\nNan,,M,1971,,255,\n"
EXPECTED = [
    {"name": "Zoë Müller", "email": "zoe@example.com", "sex": "female", "birth_year": 2008}
    | {"weight_kg": 54.5, "ftp_w": 210, "w_prime_j": 14500},
    {"name": "Nan", "sex": "male", "birth_year": 1971, "ftp_w": 255},
]
SAVED = {
    "clean": CLEAN.encode(),
    "continental": "\ufeffKader 2026\r\n\r\nVorname;Nachname;E-Mail;Geschlecht;Geburtsdatum;Gewicht;"
    "FTP;W′ (J);FTP (W/kg)\r\n"
    ";;;;;kg;W;J;\r\nZoë;Müller;ZOE@example.com;w;14.03.2008;54,5;210;14.500;3,85\r\n;;;;\r\n"
    "Nan;;-;m;25.06.71;n/a;255;;\r\nAverage;;;;;54,5;232;;\r\n".encode(),
    "typed": "ATHLETE\te-mail address\tgender\tDOB (mm/dd/yyyy)\tWeight (lbs)\tftp_w\tW prime (kJ)\n"
    "Zoe\u0308\xa0Müller \tZoë <zoe@example.com>\tFemale\t3/14/2008\t120.15\t210 W\t14.5\n"
    "Nan\t\tmale\t26109\t\t255.0\nUpdated: May\n".encode(),
    "a sheet for each group": files.xlsx(
        {"A1": "Notes"},
        dict(
            zip(
                [f"{c}{r}" for r in (2, 3) for c in "BCDEFGH"],
                [*CLEAN.split("\n")[0].split(","), "Zoë Müller", "zoe@example.com", "F", 39521, 54.5, 210, 14500],
                strict=True,
            )
        ),
        {"A1": "FTP", "B1": "Rider", "C1": "YOB", "D1": "M/F", "A2": 255, "B2": "Nan", "C2": 1971, "D2": "M"},
    ),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_list_reads_the_same_however_it_is_saved(content):
    assert [(line.values, line.problems) for line in read_roster(content).lines] == [(one, []) for one in EXPECTED]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"Group,First name,Last name,Full name,Rider #\nAverage,A,Sum,A Sum,12", [{"group": "Average"}]),
        (b"Name,FTP,Max HR\nA Sum,200,190\nName,Max HR,FTP\nA Sum,190,200", [{"ftp_w": 200, "max_hr_bpm": 190}] * 2),
        (b"Name,DOB\nA Sum,20101985\nA Sum,19851020\nA Sum,1.985", [{"birth_year": 1985}] * 3),
        (b"Name,Weight,Unit\nA Sum,150,lb\nA Sum,68.04,kg", [{"weight_kg": 68.04}] * 2),
        (files.xlsx([["Name", "FTP"], ["A Sum", 200]], [["Name", "Where"], ["A race", "Here"]]), [{"ftp_w": 200}]),
    ],
)
def test_columns_keep_their_meaning_in_awkward_lists(content, expected):
    assert [line.values for line in read_roster(content).lines] == [{"name": "A Sum"} | one for one in expected]


def test_a_list_of_names_alone_keeps_its_spaces_and_commas():
    lines = read_roster(b"Name\nTest Rider\nRider, Other\n").lines
    assert [line.values for line in lines] == [{"name": "Test Rider"}, {"name": "Rider, Other"}]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"Email,FTP\na@example.com,200", "No column of names"),
        (b"Name,FTP\n", "no athlete"),
        (b"Name,FTP,Threshold power\nA,200,210", "FTP and Threshold power"),
        (b"Name,Weight\nA,154\nB,130", "Weight (kg) or Weight (lb)"),
        (b"Name,FTP\n,W/kg\nA,3", "W/kg"),
        (CLEAN.encode("cp1252"), "Row 2 is not UTF-8"),
        ("Prénom;Nom\nA;B".encode("cp1252"), "Row 1 is not UTF-8"),
        (b"Name,Sexo\nA,M\nB,H", "female and male"),
        (b"Name\n" + b"A\n" * 501, "limit of 500"),
    ],
)
def test_what_cannot_be_read_surely_is_refused_with_its_cause(content, cause):
    with pytest.raises(UnreadableError, match=re.escape(cause)):
        read_roster(content)


def test_a_preview_stores_nothing_and_the_import_does_what_it_said(owner, api):
    known = api.add_athlete("Known Rider", group="Elite")
    api.create(f"athletes/{known}/thresholds/", date="2025-01-01", ftp_w=200)
    api.add_athlete("Same", ftp_w=200)
    rows = "New,ELITE,250,180\nRider Knówn,,220,\nSame,,200,\nNEW,,,\nStrong,,2500,\nOdd,,two,\n"
    rows += ",,200,180\nRider, A,,200,180"
    content = f"Name,Group,FTP,Max HR\n{rows}".encode()
    previewed = api.send_file("roster-imports/", content, status=200, preview=True)["rows"]
    assert [row["effect"] for row in previewed] == ["new", "updated", "unchanged", *["refused"] * 5]
    for row, cause in zip(
        previewed[3:], ("row 2 again", "700", "“two” under FTP", "no name", "more cells"), strict=True
    ):
        assert cause in row["problems"][0]
    assert len(api.results("athletes/")) == 2

    done = api.send_file("roster-imports/", content, status=200, time_zone="Europe/Oslo")["rows"]
    assert [row["effect"] for row in done] == [row["effect"] for row in previewed]
    new = api.read(f"athletes/{done[0]['athlete_id']}/")
    assert [new[name] for name in ("group", "ftp_w", "max_hr_bpm", "time_zone")] == ["Elite", 250, 180, "Europe/Oslo"]
    assert [(one["date"], one["ftp_w"]) for one in api.results(f"athletes/{known}/thresholds/")] == [
        (day(), 220),
        ("2025-01-01", 200),
    ]
    (ride,) = api.upload(new["id"], files.steady((3600, 250, 150)))["ride_ids"]
    assert api.read(f"rides/{ride}/")["load"] == 100
    assert [row["effect"] for row in api.send_file("roster-imports/", content, status=200)["rows"]][:3] == [
        "unchanged"
    ] * 3


def test_a_coach_imports_the_ticked_rows_and_touches_nobody_elses_athlete(owner, api):
    theirs, coach = api.add_athlete("Nan", ftp_w=100), owner.add_member("coach")
    preview = coach.browser.post("/athletes/import/", {"file": SimpleUploadedFile("a.csv", CLEAN.encode())})
    form = {"lines": preview.context["form"].initial["lines"], "time_zone": "UTC", "chosen": "1"}
    assert coach.browser.post("/athletes/import/", form | {"lines": "x" + form["lines"]}).status_code == 400
    coach.browser.post("/athletes/import/", form)
    assert [(one["name"], one["ftp_w"]) for one in coach.api.results("athletes/")] == [("Nan", 255)]
    assert api.read(f"athletes/{theirs}/")["ftp_w"] == 100
