"""The explorer: one page that lists every change, to filter, sort and search."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from agentdebt.core.pages.explorer import as_script, digits, ranked, sparse
from agentdebt.core.pages.render import visible, write
from agentdebt.core.report.numbers import count, signed_figure
from agentdebt.field.cohorts import by_agents
from agentdebt.field.debt.tables import WHY_NOT_COMPARED
from agentdebt.field.explorer.change_list import ID_LENGTH, ChangeList, name_of_change

MOST_PLACES = 10  # that are listed for one change

_COUNTS = {
    "left": "Smells and violations left",
    "security_smells": "Security smells",
    "churn": "Churn",
    "changed_lines": "Changed lines",
}


def write_explorer(
    page: Path, changes: ChangeList, github: Mapping[str, str | None] | None, synthetic: bool
) -> None:
    """Write the explorer. Without `github`, the repositories have GitHub's names themselves."""
    rows, lives, metrics = changes.rows, changes.lives, changes.columns
    repositories = sorted(rows["repository"].unique())
    by_rule = lives.value_counts(["analyzer", "rule", "position"]).sort_index().reset_index()
    rules = {
        f"{analyzer}/{rule}": sparse(own["position"].to_numpy(), _floats(own["count"]), count)
        for (analyzer, rule), own in by_rule.groupby(["analyzer", "rule"])
    }
    data = {
        **{name: _coded(rows[name]) for name in ("repository", "cohort", "status")},
        "github": {name: github[name] if github else name for name in repositories},
        "statuses": WHY_NOT_COMPARED,
        "names": list(map(name_of_change, rows["number"], rows["commit"])),
        "titles": list(map(visible, rows["title"].fillna(""))),
        "days": rows["merged"].dt.strftime("%Y-%m-%d").fillna("").tolist(),
        **{
            name: [own[:ID_LENGTH] for own in rows[name].fillna("")]
            for name in ("base", "commit", "reverted_by", "marked_by")
        },
        "kinds": {
            "agents": digits(by_agents(rows).to_numpy()),
            "pulls": digits(~rows["lone"].to_numpy(bool)),
            "lone": digits(rows["lone"].to_numpy(bool)),
            "reverted": digits(rows["revert_named"].eq(True).to_numpy()),
        },
        "sorts": {
            name: ranked(_floats(rows[name]), count if name in _COUNTS else signed_figure)
            | {"label": label}
            for name, label in (_COUNTS | metrics).items()
        },
        "rules": rules,
        "places": _places(changes),
    }
    write(
        page,
        "agentdebt.field.explorer",
        "changes.html",
        data=as_script(data),
        cohorts=sorted(rows["cohort"].unique()),
        repositories=repositories,
        rules=rules,
        sorts=_COUNTS | metrics,
        synthetic=synthetic,
        MOST_PLACES=MOST_PLACES,
    )


def _places(changes: ChangeList) -> dict[str, Any]:
    """Return where each change's security smells were added, and where its other findings lie."""
    smells = changes.smells.rename(columns={"kind": "rule"}).assign(added=True)
    present = changes.lives[changes.lives["fate"] == "present"].assign(added=False)
    columns = ["position", "added", "path", "line", "rule"]
    both = pd.concat([smells[columns], present[columns]])
    both = both.sort_values(columns, ascending=[True, False, True, True, True])
    return {
        "starts": np.searchsorted(both["position"], np.arange(len(changes.rows) + 1)),
        "added": digits(both["added"].to_numpy(bool)),
        "line": both["line"].fillna(0).to_numpy(int),
        **{name: _coded(both[name]) for name in ("path", "rule")},
    }


def _coded(column: "pd.Series[str]") -> dict[str, Any]:
    """Return a column with many repeats as its distinct texts, and each row's place among them."""
    codes, texts = pd.factorize(column.fillna(""))
    return {"codes": codes, "texts": list(map(visible, texts))}


def _floats(column: "pd.Series[Any]") -> np.ndarray:
    return column.to_numpy(float, na_value=np.nan)
