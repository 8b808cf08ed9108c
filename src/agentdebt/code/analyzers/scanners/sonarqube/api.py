"""Requests to a SonarQube server's web API."""

import base64
from collections.abc import Iterator
from itertools import count
from typing import Any

from agentdebt.core.io.http import retrying_session
from agentdebt.core.runtime.user_messages import UserError

_PAGE = 500  # the most that a server allows
_TIMEOUT = (10, 300)  # seconds to connect, and of silence after that
_REMEDIES = {
    401: "check the token",
    403: "the token must be a user token whose user may create, analyse, browse and delete "
    "projects",
}


class SonarApi:
    """A client of one server, whose errors never show the token."""

    def __init__(self, address: str, token: str, password: str = "", private: bool = False) -> None:
        """Connect with a token or, if a `password` is given, with `token` as the login.

        A private server is never behind a proxy.
        """
        self.address, self.token, self.private = address, token, private
        self._credentials = base64.b64encode(f"{token}:{password}".encode()).decode()
        self._session = retrying_session(4)
        self._session.auth = (token, password)
        self._session.trust_env = not private

    def get(self, path: str, **query: Any) -> Any:
        return self._request("GET", path, params=query)

    def post(self, path: str, **form: Any) -> Any:
        return self._request("POST", path, data=form)

    def pages(self, path: str, **query: Any) -> Iterator[Any]:
        """Yield each page of a paged answer."""
        for number in count(1):
            page = self.get(path, **query, p=number, ps=_PAGE)
            yield page
            if number * _PAGE >= total(page):
                return

    def hide(self, text: str) -> str:
        """Return the text with the credentials masked."""
        return text.replace(self._credentials, "***").replace(self.token, "***")

    def _request(self, method: str, path: str, **arguments: Any) -> Any:
        server = "the private SonarQube" if self.private else self.address
        url = f"{self.address}/api/{path}"
        try:  # A redirect would turn a POST into a GET, and could take the token elsewhere.
            reply = self._session.request(
                method, url, timeout=_TIMEOUT, allow_redirects=False, **arguments
            )
        except OSError as error:  # Its own text may quote a proxy's password.
            raise UserError(
                f"{server} does not answer ({type(error).__name__}); check that it runs, and its "
                "address and certificate. Finished scans are kept"
            ) from None
        try:
            body = reply.json() if reply.status_code != 204 else {}
        except ValueError:
            body = None
        if reply.status_code in (200, 204) and isinstance(body, dict):
            return body
        errors = body.get("errors", []) if isinstance(body, dict) else []
        words = self.hide("".join(f", {error.get('msg')}" for error in errors))[:300]
        remedy = _REMEDIES.get(reply.status_code, "check its address and its logs")
        raise UserError(
            f"{server} gave no usable answer to api/{path} (status {reply.status_code}{words}); "
            f"{remedy}"
        )


def total(page: Any) -> int:
    """Return the number of results on all pages together."""
    return int(page.get("paging", page)["total"])
