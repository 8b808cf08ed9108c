"""The command `upload`, which puts an archive into a draft at Zenodo."""

import json
import re
import sys
from pathlib import Path
from typing import Annotated

import typer

from agentdebt.cli.workflow import is_current
from agentdebt.core.config.credentials import credential
from agentdebt.core.runtime.user_messages import UserError, exit_on_user_error

_PACKAGED = "results/replication.zip"
_SAFE_FOR_A_TOKEN = re.compile(r"https://[^\s@?#]+|http://(127\.0\.0\.1|localhost)(:\d+)?")


def upload(
    archive: Annotated[Path, typer.Argument(help="A replication.zip.")],
    sandbox: Annotated[bool, typer.Option("--sandbox", help="Use Zenodo's sandbox site.")] = False,
    server: Annotated[str | None, typer.Option(help="Another site with Zenodo's API.")] = None,
) -> None:
    """Upload an archive to a draft at Zenodo, with the token in $ZENODO_TOKEN. Never publishes."""
    from agentdebt.archive import container, layout, zenodo

    site = (server or (zenodo.SANDBOX if sandbox else zenodo.ZENODO)).rstrip("/")
    variable = "ZENODO_SANDBOX_TOKEN" if sandbox else "ZENODO_TOKEN"
    with exit_on_user_error():
        if not _SAFE_FOR_A_TOKEN.fullmatch(site):
            raise UserError("--server: give an https address without credentials")
        token = credential(variable, f"a token of {site} with the scope deposit:write")
        container.verify(archive, most_bytes=sys.maxsize)  # Nothing is unpacked.
        _refuse_if_out_of_date(archive)
        metadata = json.loads(container.read(archive, layout.ZENODO))
        if "license" not in metadata:
            raise UserError(
                f"{archive} states no licence, and Zenodo would choose one for you; set "
                "`archive.license` in the study file, and package again"
            )
        page = zenodo.create_draft(site, token, metadata, archive)
    print(f"The draft is at {page}. It is not published: look it over, and publish it there.")


def _refuse_if_out_of_date(archive: Path) -> None:
    """Stop if the archive lies in a run's results, and that run would package it differently."""
    # Either the archive or the folder `results` may be a link.
    places = (own for own in (archive.absolute(), archive.resolve()) if own.match(_PACKAGED))
    if (place := next(places, None)) and not is_current(place.parents[1], _PACKAGED):
        raise UserError(
            f"{archive} is out of date: the study, its files, its results or the code have changed "
            "since it was packaged. Run the target `package` again; or, to upload it as it is, "
            "copy it to another folder"
        )
