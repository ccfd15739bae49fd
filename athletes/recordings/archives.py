"""The files in an upload, one at a time, so that memory does not grow with an archive's size."""

import zipfile
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import PurePosixPath
from typing import IO, NamedTuple

from athletes.recordings.samples import UnreadableError

ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
MAX_FILE_BYTES = 100 * 2**20
MAX_ARCHIVE_FILES = 100_000
MAX_UNPACKED_BYTES = 50 * 2**30
# Others cannot be unpacked a bounded piece at a time.
COMPRESSIONS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError)


class Member(NamedTuple):
    name: str
    read: Callable[[], bytes]


def members(file: IO[bytes], name: str) -> list[Member]:
    """A zip's files in a stable order, or the file itself."""
    signature = file.read(4)
    file.seek(0)
    if signature not in ZIP_SIGNATURES:
        return [Member(name, partial(read_limited, file))]
    try:
        archive = zipfile.ZipFile(file)
    except ZIP_ERRORS as error:
        raise UnreadableError("The zip is damaged or cut off.") from error
    entries = [entry for entry in archive.infolist() if not entry.is_dir() and not _is_hidden(entry.filename)]
    if len(entries) > MAX_ARCHIVE_FILES:
        raise UnreadableError(f"The zip holds more than the limit of {MAX_ARCHIVE_FILES:,} files.")
    if sum(entry.file_size for entry in entries) > MAX_UNPACKED_BYTES:
        raise UnreadableError(f"The zip unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 30} GB.")
    if not entries:
        raise UnreadableError("The zip holds no files.")
    return [Member(entry.filename, partial(_unpack, archive, entry)) for entry in entries]


def read_limited(file: IO[bytes]) -> bytes:
    content = file.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise UnreadableError(f"The file is larger than the limit of {MAX_FILE_BYTES >> 20} MB.")
    return content


def _is_hidden(name: str) -> bool:
    return PurePosixPath(name).name.startswith(".")


def _unpack(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    if entry.flag_bits & 1:
        raise UnreadableError("The file is protected by a password.")
    if entry.compress_type not in COMPRESSIONS:
        raise UnreadableError("The file is packed in an unusual way. Zip it again with the standard settings.")
    try:
        if entry.header_offset < 0:
            raise zipfile.BadZipFile("Bytes are missing before the zip's directory.")
        with archive.open(entry) as file:
            content = read_limited(file)
    except ZIP_ERRORS as error:
        raise UnreadableError("The file is damaged inside the zip.") from error
    if content.startswith(ZIP_SIGNATURES):
        raise UnreadableError("This is a zip inside a zip. Upload it on its own.")
    return content
