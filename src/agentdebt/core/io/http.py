"""Requests for JSON that wait out rate limits and faults, and send a token only to its own host.

`HttpClient` has its own loop of retries. urllib3's `Retry`, which `retrying_session` uses, sees
neither a body that breaks off nor a rate limit that is stated in a body.
"""

import base64
import json
import math
import re
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from time import sleep, time
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import requests
from requests import PreparedRequest, Response
from requests.adapters import HTTPAdapter
from requests.exceptions import ChunkedEncodingError, ContentDecodingError, SSLError
from urllib3 import Retry

from agentdebt.core.runtime.user_messages import UserError

NOTHING_LOST = "Nothing is lost: the next run goes on from the last page that arrived"
USER_AGENT = {"User-Agent": "agentdebt"}  # Zenodo at times blocks the one that requests sends.
TIMEOUT = (10, 120)  # seconds to connect, and of silence after that

_RETRIES_OF_FAULTS = 5
_RETRIES_OF_LIMITS = 8
_LONGEST_WAIT = 3700  # GitHub's and Jira Cloud's quotas last an hour
_WAIT_WORTH_TELLING = 10
_BROKEN = (requests.ConnectionError, requests.Timeout, ChunkedEncodingError, ContentDecodingError)


class RefusedError(UserError):
    """The service refused a request, and asking again would not change that."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class FaultError(Exception):
    """A request failed, and may succeed if it is repeated."""


class LimitError(Exception):
    """A rate limit was reached. If the service names no time, `first_wait` doubles each try."""

    def __init__(self, seconds: float | None, first_wait: float) -> None:
        self.seconds, self.first_wait = seconds, first_wait


class HttpReply(NamedTuple):
    body: Any
    response: Response


@dataclass(frozen=True)
class Token:
    secret: str = field(repr=False)
    user: str | None = None

    @property
    def header(self) -> str:
        if self.user is None:
            return f"Bearer {self.secret}"
        return "Basic " + base64.b64encode(f"{self.user}:{self.secret}".encode()).decode()

    def hide(self, text: str) -> str:
        """Return the text with the secret masked, in plain and in encoded form."""
        return text.replace(self.header.split()[1], "***").replace(self.secret, "***")


def retrying_session(retries: int) -> requests.Session:
    """Return a session that repeats an idempotent request while the server is away or busy."""
    busy = 429, 502, 503, 504
    retry = Retry(retries, backoff_factor=1, status_forcelist=busy, raise_on_status=False)
    session = requests.Session()
    for scheme in ("http://", "https://"):
        session.mount(scheme, HTTPAdapter(max_retries=retry))
    return session


class HttpClient:
    """A client for one site's JSON.

    `inspect` sees every reply first, and raises for the limits and faults that are particular to
    that service.
    """

    def __init__(
        self, site: str, token: Token | None, inspect: Callable[[HttpReply], None]
    ) -> None:
        self._site, self._token, self._inspect = site, token, inspect
        self._session = _Session(site, token)

    def request(self, method: str, url: str, **arguments: Any) -> HttpReply:
        """Send a request, and repeat it after faults and rate limits, a bounded number of times."""
        faults = limits = 0
        while True:
            try:
                return self._request_once(method, url, arguments)
            except FaultError as fault:
                if faults == _RETRIES_OF_FAULTS:
                    raise UserError(
                        f"{self._site} failed {faults + 1} times in a row ({fault}); check the "
                        f"address and the network, or try later. {NOTHING_LOST}"
                    ) from None
                self.wait(2**faults, f"a request failed ({fault})")
                faults += 1
            except LimitError as limit:
                if limits == _RETRIES_OF_LIMITS:
                    raise UserError(
                        f"{self._site} is still busy or limiting requests after {limits} waits; "
                        f"try later. {NOTHING_LOST}"
                    ) from None
                unnamed = min(limit.first_wait * 2**limits, _LONGEST_WAIT)
                self.wait(unnamed if limit.seconds is None else limit.seconds)
                limits += 1

    def request_once(self, method: str, url: str, **arguments: Any) -> HttpReply:
        """Send a request that must not take effect twice. If it fails, it may have taken effect."""
        try:
            return self._request_once(method, url, arguments)
        except FaultError as fault:
            raise UserError(f"{self._site} failed ({fault})") from None
        except LimitError as limit:
            # The caller's next try must not come too soon.
            self.wait(limit.first_wait if limit.seconds is None else limit.seconds)
            raise UserError(f"{self._site} limited the request") from None

    def wait(self, seconds: float, reason: str = "it is busy or limits requests") -> None:
        """Sleep, and tell the user if it is for long. A wait of over an hour ends the run."""
        seconds = max(1, math.ceil(seconds))
        hint = "" if self._token else " (a token may raise a limit)"
        if seconds > _LONGEST_WAIT:
            raise UserError(
                f"{self._site} asks for a wait of {seconds // 60} minutes{hint}; "
                f"run again after that. {NOTHING_LOST}"
            )
        if seconds >= _WAIT_WORTH_TELLING:
            # At once: a notice would come only when the run ends.
            print(f"{self._site}: {reason}; waiting {seconds} s{hint}", file=sys.stderr)
        sleep(seconds)

    def _explain(self, body: Any) -> str:
        """Return the service's own words for an error, shortened and without the token."""
        words = " ".join("; ".join(error_messages(body)).split())
        return (self._token.hide(words) if self._token else words)[:300]

    def _request_once(self, method: str, url: str, arguments: Mapping[str, Any]) -> HttpReply:
        reply = self._send(method, url, arguments)
        self._inspect(reply)
        response, status = reply.response, reply.response.status_code
        words = self._explain(reply.body)
        answer = f"status {status}: {words}" if words else f"status {status}"
        passing = status == 408 or (status >= 500 and status != 501)
        if status == 429 or (passing and retry_after(response) is not None):
            raise LimitError(retry_after(response), first_wait=2)
        if passing:
            raise FaultError(answer)
        if status != 200:
            raise RefusedError(f"{self._site} answered with {answer}", status)
        if response.content.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
            raise RefusedError(f"{self._site} answered with a web page, perhaps to log in")
        if reply.body is None:
            raise FaultError("the answer is not complete JSON")
        return reply

    def _send(self, method: str, url: str, arguments: Mapping[str, Any]) -> HttpReply:
        # The exceptions' own texts are left out: they may quote headers and a proxy's password.
        try:
            response = self._session.request(method, url, timeout=TIMEOUT, **arguments)
        except _BROKEN as error:
            if isinstance(error, SSLError) and "CERTIFICATE" in str(error):
                raise UserError(
                    f"the certificate of {self._site} is not trusted; if your organisation "
                    "signs its own, set REQUESTS_CA_BUNDLE to its certificate file"
                ) from None
            late = isinstance(error, requests.Timeout)
            raise FaultError(
                "no answer in time" if late else "no connection, or it broke"
            ) from None
        except OSError as error:
            raise RefusedError(f"{self._site} cannot be asked ({type(error).__name__})") from None
        try:
            return HttpReply(json.loads(response.content.decode("utf-8-sig", "replace")), response)
        except ValueError:
            return HttpReply(None, response)


class _Session(requests.Session):
    """A session whose only credential is the token. requests would also send ~/.netrc's."""

    def __init__(self, site: str, token: Token | None) -> None:
        super().__init__()
        self._site, self._token = site, token
        self.auth = self._authorize
        self.headers.update({"Accept": "application/json"} | USER_AGENT)

    def rebuild_auth(self, prepared_request: PreparedRequest, response: Response) -> None:
        self._authorize(prepared_request)

    def _authorize(self, request: PreparedRequest) -> PreparedRequest:
        if self._token:
            # Going on without the token would silently leave out the restricted issues.
            if (origin := _origin(str(request.url))) != _origin(self._site):
                raise RefusedError(f"{self._site} points to {origin}, which gets no token")
            request.headers["Authorization"] = self._token.header
        return request


def _origin(url: str) -> str:
    parts = urlsplit(url.lower())
    usual_port = ":443" if parts.scheme == "https" else ":80"
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2].removesuffix(usual_port)}"


def error_messages(body: Any) -> list[str]:
    """Return the messages in an error's body from Jira, or from GitHub's REST or GraphQL."""
    if not isinstance(body, dict):
        return []
    errors = body.get("errors") or []
    details = errors.values() if isinstance(errors, dict) else errors
    messages = [body.get("message"), *(body.get("errorMessages") or []), *details]
    return [str(m.get("message", m) if isinstance(m, dict) else m) for m in messages if m]


def retry_after(response: Response) -> float | None:
    """Return the seconds to wait by `Retry-After`, which gives either seconds or a date."""
    given = response.headers.get("Retry-After", "").strip()
    if re.fullmatch(r"\d+(\.\d+)?", given):
        return float(given)
    with suppress(ValueError):
        return parsedate_to_datetime(given).timestamp() - server_time(response)
    return None


def server_time(response: Response) -> float:
    """Return the time by the server's clock, which ends a limit and may differ from ours."""
    with suppress(ValueError):
        return parsedate_to_datetime(response.headers.get("Date", "")).timestamp()
    return time()
