"""A plan as a Zwift workout, which most trainer apps read. Its power is a share of the threshold."""

from collections.abc import Sequence

from django.core.exceptions import ValidationError
from lxml import etree

from forecasting.methods.pacing import Interval


def zwo_file(name: str, intervals: Sequence[Interval], ftp_w: float | None) -> bytes:
    if not ftp_w:
        raise ValidationError("A ZWO file gives power as a share of the threshold, and this athlete has none yet.")
    root = etree.Element("workout_file")
    texts = {
        "author": "Pulseline",
        "name": "".join(filter(str.isprintable, name)),
        "description": f"For a threshold of {ftp_w:.0f} W.",
        "sportType": "bike",
    }
    for tag, text in texts.items():
        etree.SubElement(root, tag).text = text
    workout = etree.SubElement(root, "workout")
    for one in intervals:
        on, off = (f"{power_w / ftp_w:.4f}" for power_w in (one["power_w"], one["rest_w"]))
        if one["rest_s"]:
            times = {"Repeat": one["repeats"], "OnDuration": one["duration_s"], "OffDuration": one["rest_s"]}
            etree.SubElement(workout, "IntervalsT", {key: str(n) for key, n in times.items()}, OnPower=on, OffPower=off)
        else:
            etree.SubElement(workout, "SteadyState", Duration=str(one["repeats"] * one["duration_s"]), Power=on)
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)
