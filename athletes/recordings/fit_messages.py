"""The FIT container, decoded column by column.

One pass over the message headers notes where each message lies; a field is then read for all messages at once with a
NumPy gather. Field numbers, scales and enums come from fitparse's profile. Checksums are ignored: a recording that was
cut off has none, and is still worth keeping.
"""

import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np
from fitparse.profile import MESSAGE_TYPES
from numpy.typing import NDArray

from athletes.recordings.samples import Floats, Integers, UnreadableError

TIMESTAMP_FIELD = 253
MAX_DEFINITIONS = 5000
MAX_MESSAGES = 1_500_000
# Base type number: (NumPy type, the value that means "no reading")
BASE_TYPES = {
    0: ("u1", 0xFF),
    1: ("i1", 0x7F),
    2: ("u1", 0xFF),
    3: ("i2", 0x7FFF),
    4: ("u2", 0xFFFF),
    5: ("i4", 0x7FFFFFFF),
    6: ("u4", 0xFFFFFFFF),
    8: ("f4", np.nan),
    9: ("f8", np.nan),
    10: ("u1", 0),
    11: ("u2", 0),
    12: ("u4", 0),
    13: ("u1", 0xFF),
}
MESSAGE_NUMBERS = {message.name: number for number, message in MESSAGE_TYPES.items()}

# A profile field's number, or (developer index, field number)
FieldKey = int | tuple[int, int]


class Slot(NamedTuple):
    offset: int
    size: int
    base_type: int | None


@dataclass
class Definition:
    message_number: int
    byte_order: str
    slots: dict[FieldKey, Slot]
    size: int
    found_at: list[int] = field(default_factory=list)

    @cached_property
    def positions(self) -> Integers:
        return np.array(self.found_at, dtype=np.int64)


def is_fit(content: bytes) -> bool:
    return len(content) >= 12 and content[0] >= 12 and content[8:12] == b".FIT"


class FitMessages:
    """Every column of one message type has one entry per message, in file order, with NaN for no reading."""

    def __init__(self, content: bytes) -> None:
        self._content = content
        self._bytes = np.frombuffer(content, np.uint8)
        self._definitions: dict[bytes, Definition] = {}
        self._compressed_at: list[int] = []
        self._allowance = iter(range(MAX_MESSAGES))
        self.whole = True
        position = 0
        while self.whole and is_fit(header := content[position : position + 12]):
            start, size = position + header[0], int.from_bytes(header[4:8], "little")
            # A device that never closed the file leaves the size at zero.
            end = start + size if size else len(content) + 1
            self.whole = self._scan(start, min(end, len(content))) == end
            position = end + 2

    def numbers(self, message: str, name: str) -> Floats:
        profile = _profile_field(message, name)
        return self.raw_numbers(message, profile.def_num) / (profile.scale or 1) - (profile.offset or 0)

    def names(self, message: str, name: str) -> list[str | None]:
        labels = _profile_field(message, name).type.values
        return [labels.get(value) for value in self.numbers(message, name).tolist()]

    def raw_numbers(self, message: str, key: FieldKey, base_type: int | None = None) -> Floats:
        parts = [self._read(definition, key, base_type) for definition in self._of(message)]
        return np.concatenate([np.empty(0), *parts])[self._file_order(message)]

    def byte_strings(self, message: str, name: str) -> list[bytes]:
        number, found = _profile_field(message, name).def_num, []
        for definition in self._of(message):
            offset, size, _ = definition.slots.get(number, (0, 0, None))
            found += [self._content[at + offset : at + offset + size] for at in definition.found_at]
        return [found[index] for index in self._file_order(message)]

    def has(self, message: str, name: str) -> bool:
        return any(_profile_field(message, name).def_num in definition.slots for definition in self._of(message))

    def total_bytes(self, message: str, name: str) -> int:
        number = _profile_field(message, name).def_num
        return sum(one.slots[number].size * len(one.found_at) for one in self._of(message) if number in one.slots)

    def timestamps(self, message: str) -> Floats:
        stamps = self.raw_numbers(message, TIMESTAMP_FIELD)
        if self._compressed_at:
            positions = np.sort(self._positions(message)).tolist()
            stamps = np.fmax(stamps, [self._compressed_stamps.get(at, np.nan) for at in positions])
        return stamps

    def _scan(self, position: int, end: int) -> int:
        """Note the messages between two positions, and return how far they were readable."""
        content = self._content
        local: list[Definition | None] = [None] * 16
        for _ in self._allowance:
            if position >= end:
                return position
            header = content[position]
            if header & 0xC0 == 0x40:
                try:
                    local[header & 0x0F], position = self._define(position)
                except (IndexError, struct.error):
                    return position
                continue
            definition = local[header >> 5 & 3 if header & 0x80 else header & 0x0F]
            if definition is None or position + definition.size >= end:
                return position
            position += 1
            definition.found_at.append(position)
            if header & 0x80:
                self._compressed_at.append(position)
            position += definition.size
        raise UnreadableError(f"The FIT file has more than the limit of {MAX_MESSAGES:,} messages.")

    def _define(self, position: int) -> tuple[Definition, int]:
        content = self._content
        fields_end = end = position + 6 + 3 * content[position + 5]
        if content[position] & 0x20:
            end += 1 + 3 * content[fields_end]
        key = content[position + 2 : end]
        if key not in self._definitions:
            if len(self._definitions) >= MAX_DEFINITIONS:
                raise UnreadableError(f"The FIT file has more than the limit of {MAX_DEFINITIONS:,} layouts.")
            slots: dict[FieldKey, Slot] = {}
            offset, byte_order = 0, ">" if key[0] else "<"
            for number, size, base_type in struct.iter_unpack("3B", content[position + 6 : fields_end]):
                slots[number] = Slot(offset, size, base_type)
                offset += size
            for number, size, developer in struct.iter_unpack("3B", content[fields_end + 1 : end]):
                slots[developer, number] = Slot(offset, size, None)
                offset += size
            (message_number,) = struct.unpack_from(f"{byte_order}H", key, 1)
            self._definitions[key] = Definition(message_number, byte_order, slots, offset)
        return self._definitions[key], end

    def _of(self, message: str) -> Iterator[Definition]:
        number = MESSAGE_NUMBERS[message]
        return (found for found in self._definitions.values() if found.message_number == number and found.found_at)

    def _positions(self, message: str) -> Integers:
        return np.concatenate([np.empty(0, np.int64), *(definition.positions for definition in self._of(message))])

    def _file_order(self, message: str) -> NDArray[np.intp]:
        return np.argsort(self._positions(message), kind="stable")

    def _read(self, definition: Definition, key: FieldKey, base_type: int | None = None) -> Floats:
        offset, size, declared = definition.slots.get(key, (0, 0, None))
        code, invalid = BASE_TYPES.get((declared or base_type or 0) & 0x1F, ("", 0))
        if not code or size < int(code[1]):
            return np.full(len(definition.found_at), np.nan)
        gathered = self._bytes[definition.positions[:, None] + np.arange(offset, offset + int(code[1]))]
        values = gathered.view(definition.byte_order + code)[:, 0]
        with np.errstate(invalid="ignore"):
            return np.where((values == invalid) | ~np.isfinite(values), np.nan, values.astype(np.float64))

    @cached_property
    def _compressed_stamps(self) -> dict[int, float]:
        """A compressed header holds the last five bits of the time, counted on from any message before it."""
        full: dict[int, float] = {}
        for definition in self._definitions.values():
            stamps = self._read(definition, TIMESTAMP_FIELD).tolist()
            full |= {at: stamp for at, stamp in zip(definition.found_at, stamps, strict=True) if stamp >= 0}
        expanded, latest = {}, 0.0
        for at in sorted(full.keys() | self._compressed_at):
            if at in full:
                latest = full[at]
            else:
                latest = expanded[at] = latest + ((self._content[at - 1] & 0x1F) - latest) % 32
        return expanded


@cache
def _profile_field(message: str, name: str) -> Any:
    return next(found for found in MESSAGE_TYPES[MESSAGE_NUMBERS[message]].fields.values() if found.name == name)
