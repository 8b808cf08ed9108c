"""The archive's zip file. The same members give the same bytes, and reading checks them all."""

import hashlib
import re
import shutil
import stat
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from agentdebt.core.runtime.user_messages import UserError

CHECKSUMS = "SHA256SUMS"

# The seal is a comment at the file's end, with the hash of all before it, the zip's headers too.
_SEAL = b"sha256:"
_DIGITS = 64
_CHUNK = 1 << 20
_NAME = re.compile(r"[\w.~-]{1,255}(/[\w.~-]{1,255}){0,15}", re.ASCII)
_DAMAGE = (BadZipFile, EOFError, OSError, RuntimeError, ValueError, zlib.error)
_MOST_GROWTH = 100
_ALWAYS_ALLOWED = 10**9
_NAMED = 10


def entry(name: str, size: int, compression: int = ZIP_DEFLATED) -> ZipInfo:
    """Return a member's header, with no date, owner or mode that could vary between machines."""
    info = ZipInfo(name)
    info.create_system, info.external_attr = 3, (stat.S_IFREG | 0o644) << 16
    info.file_size, info.compress_type = size, compression
    return info


def write(members: Iterable[tuple[str, Path]], file: Path) -> None:
    """Write the members to a zip file, with their checksums and a seal.

    Each member's file is read before the next is asked for, so the caller may reuse one file.
    """
    sums = {}
    with ZipFile(file, "w") as archive:
        for name, source in members:
            digest = hashlib.sha256()
            with archive.open(entry(name, source.stat().st_size), "w") as stream:
                for chunk in chunks(source):
                    digest.update(chunk)
                    stream.write(chunk)
            sums[name] = digest.hexdigest()
        listing = "".join(f"{sums[name]}  {name}\n" for name in sorted(sums))
        archive.writestr(entry(CHECKSUMS, len(listing)), listing)
        archive.comment = _SEAL + bytes(_DIGITS)
    seal = _seal_of(file)
    with file.open("r+b") as stream:
        stream.seek(-_DIGITS, 2)
        stream.write(seal.encode())


def verify(file: Path, most_bytes: int | None = None) -> str:
    """Check every member and every byte without unpacking, and return the archive's seal."""
    with _opened(file) as archive:
        members = archive.infolist()
        _refuse(file, "is not safe to unpack", _hazards(members))
        allowed = most_bytes or max(_ALWAYS_ALLOWED, _MOST_GROWTH * file.stat().st_size)
        if (size := sum(member.file_size for member in members)) > allowed:
            raise UserError(
                f"{file} would unpack to {size / 1e9:.3g} GB, and the limit is "
                f"{allowed / 1e9:.3g}; if you trust it, raise that with --max-gigabytes"
            )
        _refuse(file, "fails its checksums", _mismatches(archive, file.stat().st_size))
        seal = _seal_of(file)
        if archive.comment != _SEAL + seal.encode():
            _refuse(file, "fails its checksums", ["a byte of the zip's own headers is altered"])
    return seal


def read(file: Path, name: str) -> bytes:
    """Return one member of a verified archive."""
    with _opened(file) as archive:
        if name not in archive.namelist():
            raise UserError(f"{file} has no {name}, so `agentdebt` did not package it")
        return archive.read(name)


def unpack(file: Path, folder: Path) -> None:
    """Unpack a verified archive into a new folder."""
    folder.mkdir()
    with _opened(file) as archive:
        size = sum(member.file_size for member in archive.infolist())
        if size > shutil.disk_usage(folder).free:
            raise UserError(f"{folder} has no room for {size / 1e9:.3g} GB; choose another disk")
        archive.extractall(folder)


def chunks(file: Path) -> Iterator[bytes]:
    with file.open("rb") as stream:
        while chunk := stream.read(_CHUNK):
            yield chunk


@contextmanager
def _opened(file: Path) -> Iterator[ZipFile]:
    try:
        archive = ZipFile(file)
    except _DAMAGE as error:
        raise UserError(f"{file} cannot be read as a zip file ({error}); get it again") from None
    with archive:
        yield archive


def _seal_of(file: Path) -> str:
    digest, left = hashlib.sha256(), file.stat().st_size - _DIGITS
    for chunk in chunks(file):
        digest.update(chunk[: max(left, 0)])
        left -= len(chunk)
    return digest.hexdigest()


def _hazards(members: list[ZipInfo]) -> Iterator[str]:
    """Describe each member that would be unsafe to unpack."""
    seen = set()
    plain = filter(_NAME.fullmatch, (member.filename for member in members))
    folders = {str(folder) for name in plain for folder in Path(name).parents}
    for member in members:
        name = member.orig_filename
        if not _NAME.fullmatch(name) or {".", ".."} & set(name.split("/")):
            yield f"{name!r} is no plain path inside the archive"
        elif stat.S_IFMT(member.external_attr >> 16) not in (0, stat.S_IFREG):
            yield f"{name} is a link or a special file"
        elif name in seen or name in folders:
            yield f"{name} is there twice"
        elif member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # Others inflate unbounded.
            yield f"{name} has an unknown compression"
        seen.add(name)


def _mismatches(archive: ZipFile, file_size: int) -> Iterator[str]:
    """Describe each member that is missing, extra or altered, going by the list of checksums."""
    try:
        # A line is shorter than its member's headers, so the list is shorter than the file.
        if archive.getinfo(CHECKSUMS).file_size > file_size + _CHUNK:
            raise ValueError
        with archive.open(CHECKSUMS) as listing:
            lines = listing.read(file_size + _CHUNK).decode().splitlines()
    except (KeyError, *_DAMAGE):
        yield f"{CHECKSUMS} is missing or altered"
        return
    listed = {line[_DIGITS + 2 :]: line[:_DIGITS] for line in lines}
    present = set(archive.namelist()) - {CHECKSUMS}
    yield from (f"{name!a} is missing" for name in sorted(listed.keys() - present))
    yield from (f"{name!a} is extra" for name in sorted(present - listed.keys()))
    for name in sorted(present & listed.keys()):
        try:
            with archive.open(name) as stream:
                found = hashlib.file_digest(stream, "sha256").hexdigest()  # type: ignore[call-overload]
        except _DAMAGE:
            found = None
        if found != listed[name]:
            yield f"{name!a} is altered"


def _refuse(file: Path, fault: str, problems: Iterable[str]) -> None:
    if found := list(problems):
        rest = f"; and {len(found) - _NAMED} more" if found[_NAMED:] else ""
        raise UserError(f"{file} {fault}: {'; '.join(found[:_NAMED])}{rest}. Get it again")
