"""The explorer: one page that lists every case, to filter, sort and search."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from agentdebt.code.analyzers.catalogue import labels_of
from agentdebt.core.pages.explorer import as_script, digits, ranked, sparse
from agentdebt.core.pages.render import visible, write
from agentdebt.core.report.numbers import number, signed_figure
from agentdebt.replay.cases.case_list import CaseList
from agentdebt.replay.cases.project import ISSUE_COLUMNS, Issue
from agentdebt.replay.cases.selection import FIRST_OF_A_VIEW
from agentdebt.replay.cases.views import FAILING
from agentdebt.replay.cases.wording import STATUSES, VERDICTS
from agentdebt.replay.tables.stages import ISSUES

PATH = "cases/index.html"

_SCORES = {"f1": "Same methods as the human (F1)", "similarity": "Similarity to the human's patch"}


def write_explorer(results: Path, cases: CaseList, pages: Sequence[int], synthetic: bool) -> None:
    """Write the explorer. `pages` has the positions of the cases that have a page."""
    contents = cases.contents
    labels = labels_of(contents.primary.values())
    metrics = {name: labels[own.analyzer, own.name] for name, own in contents.primary.items()}
    data = {
        "models": cases.models,
        "repetitions": [model for model in cases.models if contents.is_repetition(model)],
        "projects": [[project, len(issues)] for project, issues in cases.issues.items()],
        "issues": [issue for _, issue in cases.tasks],
        "titles": list(_titles(results, cases)),
        "pages": pages,
        "status": _words(cases.status, STATUSES),
        "verdict": _words(cases.verdict, VERDICTS),
        "failing": FAILING,
        "kinds": {kind: digits(own) for kind, own in cases.kinds.items()},
        "sorts": {
            name: ranked(own, signed_figure if name in metrics else number)
            | {"label": (metrics | _SCORES)[name]}
            for name, own in cases.values.items()
        },
        "rules": {
            rule: sparse(own.cases, own.excess, signed_figure) for rule, own in cases.rules.items()
        },
    }
    write(
        results / PATH,
        "agentdebt.replay.cases",
        "index.html",
        data=as_script(data),
        cases=cases,
        pages=len(pages),
        metrics=metrics,
        lower_is_worse=[metrics[n] for n, own in contents.primary.items() if own.worse == "lower"],
        synthetic=synthetic,
        SCORES=_SCORES,
        VERDICTS=VERDICTS,
        FIRST_OF_A_VIEW=FIRST_OF_A_VIEW,
    )


def _titles(results: Path, cases: CaseList) -> Iterator[str]:
    for project, issues in cases.issues.items():
        rows = ISSUES.stream(results / ISSUES.path.format(project=project), ISSUE_COLUMNS)
        titles = {row["issue"]: Issue.of(row).title for row in rows}
        yield from (visible(titles[issue]) for issue in issues)


def _words(column: NDArray[np.object_], wording: dict[str, tuple[str, str]]) -> dict[str, Any]:
    """Return a column of a few words as one digit for each case."""
    names = ["", *wording]
    labels = ["", *(label for label, _ in wording.values())]
    return {
        "names": names,
        "labels": labels,
        "digits": digits(pd.Categorical(column, names).codes),
    }
