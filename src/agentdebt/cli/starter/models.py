"""The recorded models of a new study: their names, and where their results are."""

import os
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from agentdebt.cli.starter.places import valid_name
from agentdebt.core.config.section import is_address
from agentdebt.core.io.records.folders import DATA_SUFFIXES, data_files
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.replay.authors import HUMAN
from agentdebt.replay.patches.submissions import ALL_PATCHES, patch_files, result_files

# Such a name says nothing of the model, and so that of the folder above is taken.
_GENERIC = {"predictions", "patches", "logs", "results", "report", "final_report"}
_GENERIC |= {name.partition(".")[0] for name in ALL_PATCHES}


class Recorded(NamedTuple):
    name: str
    predictions: str
    results: str | None


def recorded_models(predictions: Sequence[str], results: Sequence[str]) -> list[Recorded]:
    """Return a model for each file or submission, with the results that are given or lie nearby."""
    places = [own for place in predictions for own in _each_model(place)]
    names = _named_apart([_name(place) for place in places])
    if len(results) == 1 and len(places) > 1 and Path(results[0]).is_dir():
        found = [_named_in(Path(results[0]), place) for place in places]
    elif not results:
        found = list(map(_nearby, places))
    elif len(results) == len(places):
        found = _paired(places, results)
    else:
        raise UserError(
            f"there are {len(places)} models, and {len(results)} values of --results; give one for "
            "each model, in their order, or one folder whose files are named as the predictions are"
        )
    return list(map(Recorded, names, places, found))


def _each_model(place: str) -> list[str]:
    """Return the place; or, of a folder that is no submission, each file of predictions in it."""
    if is_address(place) or patch_files(Path(place)):
        return [place]
    return [str(file) for file in data_files(Path(place)) if file.parent == Path(place)] or [place]


def _whole(place: str) -> Path:
    """Return an absolute path that keeps the name of a link, which the user chose."""
    return Path(os.path.normpath(Path(place).absolute()))


def _name(place: str) -> str:
    path = PurePosixPath(unquote(urlsplit(place).path) if is_address(place) else _whole(place))
    last = path.stem if path.suffix.lower() in DATA_SUFFIXES else path.name
    names = (last, *reversed(path.parent.parts))
    return valid_name(next((name for name in names if name.lower() not in _GENERIC), last))


def _named_apart(names: Sequence[str]) -> list[str]:
    taken = {HUMAN: HUMAN}
    for stem in names:
        name, number = stem, 1
        while name.lower() in taken:
            number += 1
            name = f"{stem}-{number}"
        taken[name.lower()] = name
    return list(taken.values())[1:]


def _paired(places: Sequence[str], results: Sequence[str]) -> list[str | None]:
    """Pair results with predictions by name if they have the same ones, and otherwise in order."""
    names, by_name = list(map(_name, places)), {_name(own): own for own in results}
    return [by_name[name] for name in names] if sorted(names) == sorted(by_name) else list(results)


def _nearby(place: str) -> str | None:
    """Return the results in a submission's folder, or in a folder `results` beside or above."""
    if is_address(place):
        return None
    path = _whole(place)
    if path.name in (*ALL_PATCHES, "logs") and _has_only_its_results(path.parent):
        return str(path.parent)
    if path.is_dir() and result_files(path):
        return str(path)
    beside = (_named_in(folder / "results", place) for folder in path.parents[:2])
    return next(filter(None, beside), None)


def _has_only_its_results(folder: Path) -> bool:
    """Tell a submission from a folder of work, where the harness keeps the reports of any run."""
    found = [file.relative_to(folder).parts for file in result_files(folder)]
    below = [parts for parts in found if parts[1:]]
    return bool(found) and all(
        parts[0] in ("logs", "results") and parts[1] != "run_evaluation" for parts in below
    )


def _named_in(folder: Path, place: str) -> str | None:
    """Return the file or the folder of results there that is named after the model."""
    stems = {own: own.name if own.is_dir() else own.stem for own in sorted(folder.glob("*"))}
    named = (own for own, stem in stems.items() if valid_name(stem) == _name(place))
    return next((str(own) for own in named if own.resolve() != Path(place).resolve()), None)
