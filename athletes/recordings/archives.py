"""The files in an upload. It is listed once; any file can then be read without opening a zip's directory again."""

import gzip
import io
import shutil
import struct
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import IO, Any

from athletes.recordings.catalogues import MAX_CATALOGUE_BYTES, Catalogue, catalogue_reader
from athletes.recordings.readers import format_of
from athletes.recordings.samples import HEAD_BYTES, UnreadableError

ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
GZIP_SIGNATURE = b"\x1f\x8b"
MAX_FILES = 100_000
MAX_DIRECTORY_BYTES = 24 * 2**20
MAX_UNPACKED_BYTES = 50 * 2**30
MAX_DEPTH = 5
MAX_CATALOGUES = 10
# The wordiest XML packs to about a sixtieth. This holds for all layers of packing together.
MAX_EXPANSION, SLACK_BYTES = 300, 2**16
# Others cannot be unpacked a bounded piece at a time.
COMPRESSIONS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError, struct.error)
OFFICE_PARTS = {"[Content_Types].xml", "xl/workbook.xml", "META-INF/manifest.xml"}
BOMB = f"The file unpacks to more than {MAX_EXPANSION} times its size, as only a zip bomb does."


@dataclass(frozen=True)
class Member:
    name: str
    # The most that it may unpack to, given its share of the uploaded bytes
    allowed_bytes: int = 0
    # Where its header lies: in the upload, or among the inner zips. None for an upload that is no zip.
    offset: int | None = None
    is_inner: bool = False
    compression: int = 0
    packed_bytes: int = 0
    size_bytes: int = 0
    checksum: int = 0
    # Why it cannot be read, where the listing already shows that
    problem: str = ""
    # What an export's list of activities says about it
    title: str = ""
    sport_label: str = ""
    start_epoch_s: float | None = None
    # A part of one of Pulseline's own exports, in place of a file
    record: bytes = b""


@dataclass(frozen=True)
class Content:
    original: bytes
    plain: bytes
    is_whole: bool = True


@dataclass
class Archive:
    """An uploaded file, and the zips that it holds, unpacked one after another into `inner`."""

    file: IO[bytes]
    inner: IO[bytes]

    def members(self, name: str) -> list[Member]:
        size_bytes = self.file.seek(0, io.SEEK_END)
        whole = Member(name, MAX_EXPANSION * size_bytes)
        self.file.seek(0)
        if self.file.read(4) not in ZIP_SIGNATURES:
            return [whole]
        self._files_left, self._bytes_left, self._catalogues_left = MAX_FILES, MAX_UNPACKED_BYTES, MAX_CATALOGUES
        members = list(self._list_zip(self.file, replace(whole, name=""), depth=1))
        if not members:
            raise UnreadableError("The zip holds no files.")
        return members

    def read(self, member: Member) -> Content:
        """Only as far as it takes to see that the file is no ride, or too large."""
        if member.problem:
            raise UnreadableError(member.problem)
        with self._open(member) as file:
            head = file.read(HEAD_BYTES)
            is_gzip = head.startswith(GZIP_SIGNATURE)
            max_bytes = format_of(_gunzip(head, HEAD_BYTES)[0] if is_gzip else head).max_bytes
        with self._open(member) as file:
            original = read_limited(file, max_bytes)
        if not is_gzip:
            return Content(original, original)
        plain, is_whole = _gunzip(original, min(max_bytes, member.allowed_bytes + SLACK_BYTES) + 1)
        if len(plain) > member.allowed_bytes + SLACK_BYTES:
            raise UnreadableError(BOMB)
        return Content(original, _within(plain, max_bytes), is_whole)

    def read_as_is(self, member: Member, max_bytes: int) -> bytes:
        """Whatever its kind. A spreadsheet is listed with a problem, and can be read all the same."""
        if member.problem and member.offset is None:
            raise UnreadableError(member.problem)
        with self._open(member) as file:
            return read_limited(file, max_bytes)

    @contextmanager
    def _open(self, member: Member) -> Iterator[Any]:
        file = self.inner if member.is_inner else self.file
        if member.offset is None:
            file.seek(0)
            yield file
            return
        entry = zipfile.ZipInfo(member.name)
        entry.compress_type, entry.compress_size = member.compression, member.packed_bytes
        entry.file_size, entry.CRC = member.size_bytes, member.checksum
        try:
            file.seek(member.offset)
            signature, name_bytes, extra_bytes = struct.unpack("<4s22xHH", file.read(30))
            if signature != ZIP_SIGNATURES[0]:
                raise zipfile.BadZipFile
            file.seek(name_bytes + extra_bytes, io.SEEK_CUR)
            yield zipfile.ZipExtFile(file, "r", entry)
        except ZIP_ERRORS as error:
            raise UnreadableError("The file is damaged inside the zip.") from error

    def _list_zip(self, file: IO[bytes], outer: Member, depth: int, base: int = 0) -> Iterator[Member]:
        members, catalogues = list[Member](), list[Catalogue]()
        for member in self._entries(file, outer, depth, base):
            if member.problem:
                members.append(member)
                continue
            try:
                with self._open(member) as opened:
                    head = opened.read(256)
                    if self._catalogues_left and (read_catalogue := catalogue_reader(member.name, head)):
                        self._catalogues_left -= 1
                        catalogues.append(read_catalogue(head + opened.read(MAX_CATALOGUE_BYTES)))
                        continue
                members += self._list_inner(member, depth + 1) if head.startswith(ZIP_SIGNATURES) else [member]
            except TooMuchError:
                raise
            except UnreadableError as error:
                members.append(replace(member, problem=str(error)))
        return (_described(member, catalogues) for member in members)

    def _list_inner(self, member: Member, depth: int) -> Iterator[Member]:
        if depth > MAX_DEPTH:
            raise UnreadableError(f"Zips are nested more deeply than the limit of {MAX_DEPTH}.")
        with tempfile.TemporaryFile() as unpacked:
            with self._open(member) as packed:
                shutil.copyfileobj(packed, unpacked)
            unpacked.seek(0)
            base = self.inner.seek(0, io.SEEK_END)
            shutil.copyfileobj(unpacked, self.inner)
            return self._list_zip(unpacked, member, depth, base)

    def _entries(self, file: IO[bytes], outer: Member, depth: int, base: int) -> Iterator[Member]:
        size_bytes = file.seek(0, io.SEEK_END)
        try:
            entries = zipfile.ZipFile(SmallReads(file)).infolist()
        except TooMuchError:
            raise
        except (*ZIP_ERRORS, ValueError, OverflowError) as error:
            raise UnreadableError("The zip is damaged or cut off.") from error
        if any(entry.filename in OFFICE_PARTS for entry in entries):
            raise UnreadableError("This is a spreadsheet or a document. Save a ride as CSV.")
        entries = [entry for entry in entries if not entry.filename.endswith("/") and not is_hidden(entry.filename)]
        # Entries that overlap claim more bytes than the zip has.
        claimed_bytes = max(size_bytes, sum(entry.compress_size for entry in entries))
        for entry in entries:
            allowed_bytes = outer.allowed_bytes * entry.compress_size // claimed_bytes
            problem = _problem(entry, allowed_bytes, size_bytes)
            self._count(0 if problem else entry.file_size)
            name = f"{outer.name}/{entry.filename}".removeprefix("/")[-255:]
            if problem:
                yield Member(name, problem=problem)
            else:
                place = (entry.compress_type, entry.compress_size, entry.file_size, entry.CRC)
                yield Member(name, allowed_bytes, base + entry.header_offset, depth > 1, *place)

    def _count(self, size_bytes: int) -> None:
        self._files_left, self._bytes_left = self._files_left - 1, self._bytes_left - size_bytes
        if self._files_left < 0:
            raise too_many_files()
        if self._bytes_left < 0:
            raise TooMuchError(f"The zip unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 30} GB.")


class TooMuchError(UnreadableError):
    """The upload as a whole is past a limit."""


def too_many_files() -> TooMuchError:
    return TooMuchError(f"There are more files than the limit of {MAX_FILES:,}.")


@dataclass
class SmallReads:
    """zipfile reads a directory of any size in one call."""

    file: IO[bytes]

    def read(self, count: int = -1) -> bytes:
        if count > MAX_DIRECTORY_BYTES:
            raise too_many_files()
        return self.file.read(count)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self.file.seek(offset, whence)

    def tell(self) -> int:
        return self.file.tell()


def read_limited(file: IO[bytes], max_bytes: int = 64 * 2**20) -> bytes:
    return _within(file.read(max_bytes + 1), max_bytes)


def is_hidden(name: str) -> bool:
    return PurePosixPath(name).name.startswith(".")


def _within(content: bytes, max_bytes: int) -> bytes:
    if len(content) > max_bytes:
        raise UnreadableError(f"The file is larger than the limit of {max_bytes >> 20} MB.")
    return content


def _problem(entry: zipfile.ZipInfo, allowed_bytes: int, zip_bytes: int) -> str:
    if entry.flag_bits & 1:
        return "The file is protected by a password."
    if entry.compress_type not in COMPRESSIONS:
        return "The file is packed in an unusual way. Zip it again with the standard settings."
    if not 0 <= entry.header_offset <= zip_bytes - entry.compress_size:
        return "The file is damaged inside the zip."
    return BOMB if entry.file_size > allowed_bytes + SLACK_BYTES else ""


def _gunzip(packed: bytes, max_bytes: int) -> tuple[bytes, bool]:
    """What is readable, and whether that was all."""
    plain, is_whole = io.BytesIO(), False
    with suppress(EOFError, zlib.error, gzip.BadGzipFile), gzip.GzipFile(fileobj=io.BytesIO(packed)) as file:
        while plain.write(file.read1(min(2**20, max_bytes - plain.tell()))):
            pass
        is_whole = True
    if not is_whole and not plain.tell():
        raise UnreadableError("The gzip file is damaged.")
    return plain.getvalue(), is_whole


def _described(member: Member, catalogues: list[Catalogue]) -> Member:
    found = next(filter(None, (describe(PurePosixPath(member.name).name) for describe in catalogues)), None)
    return replace(member, **found._asdict()) if found else member
