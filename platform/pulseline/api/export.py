"""`?format=csv`: a whole list, one object or columns, as a table for a spreadsheet."""

import codecs
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv
from rest_framework import renderers

from pulseline.api.formats import JsonRenderer, dump_json

FORMULA_START = re.compile(r"\s*[=+\-@]")


class CsvRenderer(renderers.BaseRenderer):
    media_type, format = "text/csv", "csv"

    def render(self, data: Any, accepted_media_type: str | None = None, renderer_context: Any = None) -> bytes:
        response, view = renderer_context["response"], renderer_context["view"]
        if response.status_code != 200 or view.request.method not in ("GET", "HEAD"):
            response["Content-Type"] = JsonRenderer.media_type
            return dump_json(data)
        name = re.sub(r"\W+", "-", view.request.path.removeprefix("/api/v1/")).strip("-")
        response["Content-Disposition"] = f'attachment; filename="{name}.csv"'
        if isinstance(data, Mapping) and all(isinstance(values, np.ndarray) for values in data.values()):
            return _dump_columns(data)
        rows = data.get("results", [data]) if isinstance(data, Mapping) else data
        return dump_csv(rows, [name for name, field in view.get_serializer().fields.items() if not field.write_only])


def dump_csv(rows: Sequence[Mapping[str, Any]], names: Iterable[str]) -> bytes:
    return _dump_columns({name: _column([row[name] for row in rows]) for name in names})


def _dump_columns(columns: Mapping[str, Any]) -> bytes:
    table = pa.table({name: pa.array(values, from_pandas=True) for name, values in columns.items()})
    pyarrow.csv.write_csv(table, sink := pa.BufferOutputStream())
    # Without the mark, Excel reads UTF-8 as a local code page.
    return codecs.BOM_UTF8 + sink.getvalue().to_pybytes()


def _column(values: list[Any]) -> list[Any]:
    return values if set(map(type, values)) <= {int, float, bool, type(None)} else list(map(_cell, values))


def _cell(value: Any) -> Any:
    if isinstance(value, Mapping):
        value = ", ".join(f"{name}: {part}" for name, part in value.items())
    elif isinstance(value, list):
        value = "; ".join(str(_cell(part)) for part in value)
    return f"'{value}" if isinstance(value, str) and FORMULA_START.match(value) else value


JSON_OR_CSV = [JsonRenderer, CsvRenderer]
