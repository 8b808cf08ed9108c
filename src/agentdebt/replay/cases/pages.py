"""A page per case, and their index."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from agentdebt.code.languages.outline import LEVELS
from agentdebt.core.pages.diffs import Diff
from agentdebt.core.pages.render import write
from agentdebt.core.stats.sampling import draw_order
from agentdebt.core.tables.table import Row
from agentdebt.replay.authors import HUMAN
from agentdebt.replay.cases.project import Findings, ProjectCases, open_project
from agentdebt.replay.tables.stages import PATCHES

MOST_PAGES = 1_000
SEED = 1


class Selection(NamedTuple):
    """The cases that get a page, and the number of all cases."""

    models: dict[str, dict[str, list[str]]]  # by project and issue
    among: int


class Shown(NamedTuple):
    """What a study has to show of each patch, besides its diff and scores."""

    analyzers: tuple[str, ...]  # those that list findings
    verdicts: bool


class _Side(NamedTuple):
    author: str
    patch: Row
    verdict: Row | None
    diff: Diff | None
    findings: dict[str, Findings]  # by analyzer


def select(patches: Iterable[str | Path], most: int = MOST_PAGES) -> Selection:
    """Select every case of these tables, or a sample in proportion to projects and models."""
    cases = [
        (at["project"], at["model"], row["issue"])
        for file, at in PATCHES.locate(patches)
        for row in PATCHES.stream(file, ["issue"])
    ]
    models: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for project, model, issue in sorted(draw_order(cases, SEED)[:most]):
        models[project][issue].append(model)
    return Selection(models, len(cases))


def write_cases(
    results: Path,
    selection: Selection,
    roles: Mapping[str, Mapping[str, list[str]]],
    shown: Shown,
    index: Path,
    folder: Path,
) -> None:
    """Write the cases' pages into `folder`, and their index beside it. `roles` is by project."""
    folder.mkdir(parents=True, exist_ok=True)
    listed, synthetic = [], False
    for name, models in selection.models.items():
        with open_project(results, name, roles[name], models) as project:
            synthetic |= project.is_synthetic
            for issue, model in sorted((i, model) for i in models for model in models[i]):
                page = folder / name / issue / f"{model}.html"
                summary = write_case(results, project, issue, model, shown, page)
                listed.append(summary | {"link": page.relative_to(index.parent).as_posix()})
    values = {"cases": listed, "among": selection.among, "SEED": SEED, "LEVELS": LEVELS}
    write(index, "agentdebt.replay.cases", "index.html", synthetic=synthetic, **values)


def write_case(
    results: Path,
    project: ProjectCases,
    issue: str,
    model: str,
    shown: Shown,
    page: Path,
) -> Row:
    """Write one case's page, and return what the index says of it."""
    unparsable = project.unparsable(issue, model)
    touched = {own: project.touched(issue, model, own) for own in ("registered", "by_lines")}
    if not unparsable and touched["by_lines"] == touched["registered"]:
        del touched["by_lines"]
    summary = {
        "project": project.name,
        "key": issue,
        "model": model,
        "title": project.issue(issue).title,
        "status": project.patch(issue, model)["status"],
        "verdict": project.verdict(issue, model)["verdict"] if shown.verdicts else None,
        "f1": {variant: project.f1(issue, model, variant) for variant in touched},
    }
    write(
        page,
        "agentdebt.replay.cases",
        "case.html",
        **summary,
        description=project.issue(issue).description,
        sides=[_side(project, issue, author, shown) for author in (HUMAN, model)],
        touched=touched,
        unparsable=sorted(unparsable),
        top="../" * len(page.parent.relative_to(results).parts),
        synthetic=project.is_synthetic,
        LEVELS=LEVELS,
    )
    return summary


@lru_cache(maxsize=2)  # The human's stays while an issue's models pass.
def _side(project: ProjectCases, issue: str, author: str, shown: Shown) -> _Side:
    return _Side(
        author,
        project.patch(issue, author),
        project.verdict(issue, author) if shown.verdicts else None,
        project.diff(issue, author),
        {analyzer: project.findings(issue, author, analyzer) for analyzer in shown.analyzers},
    )
