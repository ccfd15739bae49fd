"""The stored form of clean samples: one Parquet file that names its format version."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from athletes.recordings.samples import Samples

FORMAT = {b"pulseline.samples": b"1"}


def dump_samples(samples: Samples) -> bytes:
    columns = {name: values.astype(np.float32) for name, values in samples.channels.items()}
    sink = pa.BufferOutputStream()
    table = pa.table({"time_s": samples.time_s, **columns}, metadata=FORMAT)
    pq.write_table(
        table, sink, compression="zstd", use_dictionary=False, column_encoding={"time_s": "DELTA_BINARY_PACKED"}
    )
    return sink.getvalue().to_pybytes()


def load_samples(content: bytes) -> Samples:
    table = pq.ParquetFile(pa.BufferReader(content)).read(use_threads=False)
    if table.schema.metadata != FORMAT:
        raise ValueError("These samples were stored by another version of Pulseline.")
    channels = {name: table[name].to_numpy().astype(np.float64) for name in table.column_names[1:]}
    return Samples(table["time_s"].to_numpy(), channels)


class StoredSamples(NamedTuple):
    """Still packed, and so cheap to hand to another process."""

    content: bytes
    switched_off: list[str]

    def load(self) -> Samples:
        return load_samples(self.content).without(*self.switched_off)
