import contextlib
import csv
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from athletes.metrics.lab import lab_summary
from athletes.recordings.lab.carts import preview, read_cart
from athletes.recordings.samples import UnreadableError
from tests.support import files

SECONDS = range(0, 125, 5)
DETAILS = [["Name", "Secretname"], ["Birth date", 13011987], ["Weight (lb)", 154.3]]


def table(header, row, separator=",", above="", below=""):
    """VO2 rises from 1,000 to 2,200 ml/min in two minutes."""
    lines = [separator.join(map(str, row(second, 1000 + 10 * second))) for second in SECONDS]
    return "\n".join([above, header, *lines, below]).encode()


def clock(second):
    return f"{second // 60}:{second % 60:02}"


def spreadsheet_xml():
    def row(*cells):
        return "<Row>" + "".join(f"<Cell{more}><Data>{value}</Data></Cell>" for more, value in cells) + "</Row>"

    rows = [
        row((' ss:MergeAcross="1"', "t"), ("", "V'O2")),
        *(row(("", s), (' ss:Index="3"', 1 + s / 100)) for s in SECONDS),
    ]
    space = '"urn:schemas-microsoft-com:office:spreadsheet"'
    return f"<Workbook xmlns={space} xmlns:ss={space}><Worksheet>{''.join(rows)}</Worksheet></Workbook>".encode()


def details_beside_the_table():
    rows = [["Zeit", "VO2", "HF"], ["s", "mL/min", "bpm"], *([s, 1000 + 10 * s, 0] for s in SECONDS)]
    return files.xlsx(
        [["t", "VO2"], [1, 5000]], [[*(DETAILS[n] if n < 3 else ["", ""]), *row] for n, row in enumerate(rows)]
    )


LAYOUTS = {
    "ours": table("time_s,vo2_ml_min", lambda s, v: (s, v)),
    "units in brackets": table("T(sec);PHASE;VO2(ml/min)", lambda s, v: (s, "Rest", v), ";"),
    "per kg first": table("Time[s], VO2[mL/kg/min], VO2[mL/min]", lambda s, v: (s, v / 70, v)),
    "two named VO2": table("Time\tVO2\tVO2", lambda s, v: (clock(s), v / 70, v), "\t"),
    "two named VO2, in litres": table("Time,VO2...4,VO2...5", lambda s, v: (clock(s), v / 70, v / 1000)),
    "only per kg": table("time,VO2/kg", lambda s, v: (s, v / 70), above="Poids : 70 kg"),
    "decimal commas": table(
        "Temps;V'O2\nhh:mm:ss;l/min", lambda s, v: (f"0:0{clock(s)},0", f"{v / 1000:.2f}".replace(".", ",")), ";"
    ),
    "dotted V": table("Tid;V̇O₂ (L·min⁻¹)", lambda s, v: (s, f"{v / 1000:.2f}"), ";"),
    "minutes and events": table(
        '"TIME ","VE/ ","VO2 "\n"","VO2","STPD"\n"min","","L/min"\n"-----"',
        lambda s, v: (s / 60, 30, v / 1000),
        below='\n"Max VO2",9,9\n"Events"\n7.5,"Start"\n\x1a',
    ),
    "minutes without a unit": table("time,vo2", lambda s, v: (s / 60, v)),
    "milliseconds": table("time,vo2", lambda s, v: (1000 * s, v)),
    "fractions of a day": table("time,vo2", lambda s, v: (s / 86_400, v)),
    "negative times": table("t,vo2_abs", lambda s, v: (s - 60, v / 1000)),
    "time of day": table("timestamp,vo2", lambda s, v: (f"2026-05-31T09:0{clock(s)}Z", v)),
    "a clock for each phase": table("time,vo2", lambda s, v: (clock(s - 60 * (s > 60)), v)),
    "a summary above": table("Time,VO2", lambda s, v: (s, v), above="Time,HR,VO2\n60,120,900\n120,150,2000\n"),
    "averages below": table("Time,VO2", lambda s, v: (s, v), below="\nAverages\nTime,VO2\n30,1100\n60,1400"),
    "pages and markers": table("Time,VO2", lambda s, v: (s, f"{v}\nTime,VO2\n{s},Marker" if s == 50 else v)),
    "a speed that is off": table("Time,VO2,Speed", lambda s, v: (s, v, "Off")),
    "a cough": table("Time,VO2", lambda s, v: (s, 7000 if s == 50 else v)),
    "past noon": table("Time,VO2", lambda s, v: (f"{'12:59' if s < 60 else f'1:0{s // 60 - 1}'}:{s % 60:02} PM", v)),
    "a point for the colon": table("Time (min),VO2", lambda s, v: (clock(s).replace(":", "."), v)),
    "hundredths": table("Time,VO2", lambda s, v: (f"0{clock(s)}:{70 if s == 120 else 0:02}", v)),
    "spaces": table("Time   VO2 (l/min)", lambda s, v: (clock(s), f"{v / 1000:.2f}".replace(".", ",")), "   "),
    "numbered parameters": table("P=1,1000.0,Zeit\nP=2,1000.0,VO2\n[Data]", lambda s, v: (f"B{s}=1", 1000 * s, v)),
    "xml": spreadsheet_xml(),
    "xlsx": details_beside_the_table(),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_test(layout):
    samples = read_cart(LAYOUTS[layout]).samples
    assert list(samples.channels) == ["vo2_ml_min"]
    assert samples["vo2_ml_min"] == pytest.approx(range(1000, 2201, 10))


def test_minutes_that_a_spreadsheet_took_for_hours_are_minutes():
    assert len(read_cart(table("time,vo2", lambda s, v: (f"{clock(3 * s)}:00", v))).samples) == 361


def test_real_exports_are_read(shared_data):
    tolerances = {
        "duration_s": {"abs": 2},
        "peak_vo2_ml_min": {"rel": 0.005},
        "peak_power_w": {},
        "weight_kg": {"abs": 0.01},
    }
    for row in csv.DictReader((shared_data / "carts" / "expected.tsv").read_text().splitlines(), delimiter="\t"):
        content = (shared_data / "carts" / row["file"]).read_bytes()
        if row["readable"] == "no":
            with pytest.raises(UnreadableError, match="No VO2"):
                read_cart(content)
            continue
        cart = read_cart(content)
        read = lab_summary(cart.samples, (None, None)) | {"weight_kg": cart.weight_kg}
        for name in filter(row.get, tolerances):
            assert read[name] == (
                None if row[name] == "none" else pytest.approx(float(row[name]), **tolerances[name])
            ), row


@pytest.mark.parametrize(
    ("above", "weight_kg"),
    [
        ("Weight,160.8,lb,73.1,kg", 73.1),
        ('Gewicht,"74,8kg"', 74.8),
        ("Weight (lbs),154.3", 69.99),
        ("Weight,,,Age,45", None),
    ],
)
def test_the_weight_is_found(above, weight_kg):
    assert read_cart(table("time,vo2", lambda s, v: (s, v), above=above)).weight_kg == weight_kg


def test_a_preview_shows_no_personal_details():
    content = details_beside_the_table()
    assert [(column.number, column.quantity) for column in preview(content)] == [
        (3, "time_s"),
        (4, "vo2_ml_min"),
        (5, "heart_rate_bpm"),
    ]
    assert read_cart(content).weight_kg == 69.99


@pytest.mark.parametrize(
    "content",
    [
        table("Name,DOB,Time,VO2", lambda s, v: ("Secretname", "13.01.1987", s, v)),
        table("Uhr,Luft,Herz", lambda s, v: (s, v, 100 + s), above="Secretname,Jo,13.01.1987"),
        table("", lambda s, v: (s, v, 100 + s), above="Secretname,Jo"),
    ],
)
def test_nor_does_it_show_details_in_or_just_above_the_table(content):
    shown = str(preview(content))
    assert ("1300" in shown, "Secret" in shown, "13.01" in shown) == (True, False, False)


def test_vo2_per_kg_follows_a_corrected_weight(api, athlete):
    test = api.add_lab_test(athlete, table("time,vo2/kg", lambda s, v: (s, 50)), weight_kg=87)
    corrected = api.change(f"lab-tests/{test['id']}/", weight_kg=78)
    assert (corrected["peak_vo2_ml_min"], corrected["peak_vo2_ml_min_kg"]) == (3900, 50)


def test_what_only_looks_like_power_or_heart_rate_is_left_out():
    content = table("t,VO2,W,Load1,HR Amb,RR\ns,ml/min,kcal,Watt,%,ms", lambda s, v: (s, v, s, 0, 60, 90))
    assert list(read_cart(content).samples.channels) == ["vo2_ml_min"]
    stuck = read_cart(table("t,VO2,HR", lambda s, v: (20 * s, 2 * v, 107)))
    assert ("heart_rate_bpm" in stuck.samples, len(stuck.notes)) == (False, 1)
    assert read_cart(table("t,VO2,Last,Geschw.,Steig.", lambda s, v: (s, v, 200, 12, 1))).on_treadmill
    assert not read_cart(table("t,VO2,Power,Speed (mph)", lambda s, v: (s, v, 200, 14))).on_treadmill
    assert not read_cart(table("t,VO2,Speed (m/s)", lambda s, v: (s, v, 10))).on_treadmill
    assert not read_cart(table("t,VO2,Last,Geschw.,RPM", lambda s, v: (s, v, 200, 12, 90))).on_treadmill


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"Dear coach,\nhere is my test.", "No table"),
        (table("time,hr", lambda s, v: (s, 100)), "No VO2"),
        (table("hr,vo2", lambda s, v: (100, v)), "No time"),
        (b"time_s,vo2_ml_min\n0,1.2\n1,3.4\n", "headed millilitres"),
        (table("time,vo2/kg", lambda s, v: (s, v / 70)), "weight is needed"),
        (table("t,vo2,hr", lambda s, v: (s, "lots" if s == 5 else v, 99)), "Line 4: 'lots'"),
        (LAYOUTS["ours"].replace(b"\n50,", b"\n5o,"), "after 45 is no number"),
        (LAYOUTS["ours"].replace(b"1050", b"1050,5"), "more cells"),
        (table("time_s,vo2", lambda s, v: (1000 * s, v)), "8 hours"),
        (LAYOUTS["ours"].decode().encode("utf-16"), "UTF-8"),
        (LAYOUTS["xlsx"][:500], "damaged"),
        (LAYOUTS["xml"][:300], "damaged"),
        (files.xlsx({"A1": "t", "XFD1048576": 1}), "limit of 29,999 rows"),
        (files.xlsx({"A1": "t", "Z29999": 1}, *[{"A1": "t", "Z29999": 1}] * 2), "2,000,000 cells"),
        (b"t,vo2\n" + b"1,1\n" * 100_001, "100,000 rows"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_named(content, cause):
    with pytest.raises(UnreadableError, match=cause):
        read_cart(content)


@given(st.sampled_from(sorted(LAYOUTS)), st.floats(0, 1), st.text('0123456789,;.:-e"=\n\tx', max_size=8))
def test_a_damaged_file_fails_only_with_the_readers_own_error(layout, place, damage):
    at = int(place * len(LAYOUTS[layout]))
    content = LAYOUTS[layout][:at] + damage.encode() + LAYOUTS[layout][at + 3 :]
    with contextlib.suppress(UnreadableError):
        assert isinstance(preview(content), list)
        assert lab_summary(read_cart(content).samples, (None, None))["duration_s"] >= 29


@pytest.mark.parametrize("header", ["aika,syke,happi", ""])
def test_unknown_columns_can_be_mapped(api, athlete, media, header):
    content, path = table(header, lambda s, v: (s / 60, 100 + s, v / 1000)), f"athletes/{athlete}/lab-tests/"
    assert "map the columns" in api.add_lab_test(athlete, content, status=400)["file"][0]
    columns = api.send_file(f"{path}preview/", content, status=200)["columns"]
    assert ([column["values"][0] for column in columns], media()) == (["0.0", "100", "1.0"], [])
    assert "columns" in api.add_lab_test(athlete, content, status=400, columns='{"1": "name"}')
    mapped = json.dumps({1: "time_s", 2: "heart_rate_bpm", 3: "vo2_ml_min"})
    test = api.add_lab_test(athlete, content, columns=mapped, time_unit="min")
    assert (test["duration_s"], test["peak_vo2_ml_min"], test["peak_hr_bpm"]) == (120, 2105, 218)
