"""Zenodo's REST API: fetching a record's archive, and making a draft. Nothing here publishes."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, unquote, urlsplit

import requests

from agentdebt.core.io.http import USER_AGENT
from agentdebt.core.runtime.user_messages import UserError

ZENODO, SANDBOX = "https://zenodo.org", "https://sandbox.zenodo.org"
FILE = "replication.zip"

_DOI = re.compile(r"(?i)(?:doi:\s*|(?:https?://)?(?:dx\.|www\.)?doi\.org/)?(10\.\d{4,9})/(\S+?)/?")
_PAGE = re.compile(r"https://(sandbox\.|www\.)?zenodo\.org/records?/(\d+)/?")
_SITES = {"10.5281": ZENODO, "10.5072": SANDBOX}
_TIMEOUT = (10, 300)  # seconds to connect, and of silence after that
_CHUNK = 1 << 20


class ZenodoRecord(NamedTuple):
    site: str
    number: str


def record_of(name: str) -> ZenodoRecord | None:
    """Return the record that a DOI or a page's address names, or None if `name` is neither."""
    if page := _PAGE.fullmatch(name.strip()):
        return ZenodoRecord(SANDBOX if page[1] == "sandbox." else ZENODO, page[2])
    if not (doi := _DOI.fullmatch(unquote(name.strip()))):
        return None
    if doi[1] not in _SITES or not (number := re.fullmatch(r"(?i)zenodo\.(\d+)", doi[2])):
        raise UserError(f"{name} is not a DOI of Zenodo; download the archive, and give its path")
    return ZenodoRecord(_SITES[doi[1]], number[1])


def download(record: ZenodoRecord, file: Path) -> str:
    """Download a record's archive, and return the DOI of the version that was fetched.

    That may differ from the one asked for, since the DOI of all versions leads to the latest.
    """
    unfinished = file.with_suffix(".part")
    with _reporting_failures(record.site):
        found = _ask("GET", f"{record.site}/api/records/{record.number}").json()
        zips = {own["key"]: own for own in found.get("files", []) if own["key"].endswith(".zip")}
        if FILE not in zips and len(zips) != 1:
            raise UserError(
                f"record {record.number} has no open file {FILE}, nor just one other zip; download "
                "the archive, and give its path"
            )
        listed = zips.get(FILE) or next(iter(zips.values()))
        # Not the record's own link, which could lead anywhere.
        address = f"{record.site}/api/records/{int(found['id'])}/files/{quote(listed['key'], '')}"
        file.parent.mkdir(parents=True, exist_ok=True)
        try:
            with _ask("GET", f"{address}/content", stream=True) as answer:
                _save(answer, unfinished, listed["size"])
            if _md5(unfinished) != listed["checksum"]:
                raise UserError(f"{address} does not have its record's checksum; try again")
            unfinished.rename(file)
        finally:
            unfinished.unlink(missing_ok=True)
        return str(found.get("doi") or found["id"])


def create_draft(site: str, token: str, metadata: Mapping[str, Any], archive: Path) -> str:
    """Upload an archive to a new draft, and return the address of the draft's page."""

    def sign(request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers["Authorization"] = f"Bearer {token}"
        return request

    signed: dict[str, Any] = {"auth": sign, "allow_redirects": False}
    with _reporting_failures(site):
        deposits = f"{site}/api/deposit/depositions"
        draft = _ask("POST", deposits, json={"metadata": metadata}, **signed).json()
        page, bucket = draft["links"]["html"], draft["links"]["bucket"]
    try:
        if urlsplit(bucket)[:2] != urlsplit(site)[:2]:
            raise UserError(f"{site} asks for the file at {bucket}, where the token does not go")
        with _reporting_failures(site), archive.open("rb") as stream:
            stored = _ask("PUT", f"{bucket}/{FILE}", data=stream, **signed).json()
            if stored["checksum"] != _md5(archive):
                raise UserError(f"{site} stored other bytes than were sent")
    except UserError as error:
        raise UserError(f"{error}. Delete the draft at {page}, and upload again") from None
    return str(page)


@contextmanager
def _reporting_failures(site: str) -> Iterator[None]:
    """Turn a failed connection or a malformed answer into an error for the user."""
    try:
        yield
    except (requests.JSONDecodeError, AttributeError, KeyError, TypeError):
        raise UserError(f"{site} does not answer as Zenodo does; try again later") from None
    except requests.RequestException as error:
        raise UserError(f"the connection to {site} failed ({error}); try again") from None


def _ask(method: str, address: str, **options: Any) -> requests.Response:
    answer = requests.request(method, address, headers=USER_AGENT, timeout=_TIMEOUT, **options)
    if answer.status_code < 300:
        return answer
    try:
        said = answer.json()
        fields = (
            f"{e['field']}: {e.get('message') or e['messages']}" for e in said.get("errors", [])
        )
        reason = "; ".join([said["message"], *fields])
    except (ValueError, AttributeError, KeyError, TypeError):
        reason = answer.reason
    refused = "auth" in options and answer.status_code in (401, 403)
    remedy = "; give a token of this site with the scope deposit:write" if refused else ""
    raise UserError(f"{address} answered {answer.status_code} ({reason}){remedy}")


def _save(answer: requests.Response, file: Path, size: int) -> None:
    with file.open("wb") as stream:
        for chunk in answer.iter_content(_CHUNK):
            stream.write(chunk)
            if stream.tell() > size:
                raise UserError(f"{answer.url} is larger than its record says")


def _md5(file: Path) -> str:
    with file.open("rb") as stream:
        digest = hashlib.file_digest(stream, lambda: hashlib.md5(usedforsecurity=False))
    return f"md5:{digest.hexdigest()}"
