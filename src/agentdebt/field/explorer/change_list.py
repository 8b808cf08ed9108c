"""Every pull request and lone commit, with the debt that it added and what is left of that."""

from pathlib import Path
from urllib.parse import urlencode

import pandas as pd

from agentdebt.code.analyzers.catalogue import labels_of, leading_first, read_catalogue
from agentdebt.code.analyzers.registry import SERVERLESS
from agentdebt.core.report.study import WrittenTables
from agentdebt.field.cohorts import by_agents
from agentdebt.field.debt import tables as debt
from agentdebt.field.debt.summary import primary_metrics
from agentdebt.field.tables import COMMITS, MEASURED, PULL_REQUEST, PULL_REQUESTS, SMELLY_LINES

PAGE = "field/changes.html"
ID_LENGTH = 12  # of a commit, as the pages show it
# The measures by which a change deserves a look, the weightiest first.
CONCERNS = ["left", "security_smells", "churn"]

_COLUMNS = [
    *("repository", "commit", "base", "cohort", "title", "merged", "changed_lines"),
    *("security_smells", "churn", "revert_named", "reverted_by", "marked_by"),
]


class ChangeList:
    """The study's changes, those that most deserve a look first. A change is known by its place.

    `columns` has the labels of the metrics in `rows`. There, `left` counts the change's
    smells and violations that are still there. `lives` and `smells` have each one's `position`.
    """

    def __init__(self, tables: WrittenTables, catalogue: str | Path) -> None:
        changes, lives, key = tables.frame(debt.CHANGES), tables.frame(debt.LIVES), [*PULL_REQUEST]
        self.metrics = leading_first(primary_metrics(catalogue, changes))
        self.labels = labels_of(self.metrics)
        pulls = tables.frame(PULL_REQUESTS, ["number", *_COLUMNS]).assign(lone=False)
        rows = pd.concat([pulls, tables.frame(COMMITS, _COLUMNS).assign(lone=True)])
        rows = rows.merge(changes[[*key, "status"]], how="left")
        # A change has one language, so one column serves a metric in all languages.
        names = {own.name: own.measured_as or own.name for own in self.metrics}
        metric_changes = tables.frame(debt.METRIC_CHANGES).merge(
            rows[rows["status"] == MEASURED][key]
        )
        for name, own in metric_changes.groupby(metric_changes["metric"].map(names)):
            rows = rows.merge(own[key].assign(**{str(name): own["change"]}), how="left")
        plain = {
            own.name: own.label for own in leading_first(read_catalogue(catalogue, SERVERLESS))
        }
        self.columns = {
            name: label for name, label in plain.items() if name in names.values() and name in rows
        }
        present = lives[lives["fate"] == "present"]
        rows = rows.merge(present.value_counts(key, dropna=False).reset_index(name="left"), "left")
        rows.loc[rows["status"].eq(MEASURED) & rows["left"].isna(), "left"] = 0
        self.rows = rows.sort_values([*CONCERNS, "merged"], ascending=False, ignore_index=True)
        places = self.rows[key].reset_index(names="position")
        self.lives, self.smells = lives.merge(places), tables.frame(SMELLY_LINES).merge(places)

    def worth_a_look(self) -> pd.DataFrame:
        """Return the agents' changes that stand and give any concern, the worst first."""
        rows = self.rows[by_agents(self.rows) & self.rows["revert_named"].ne(True)]
        return rows[rows[CONCERNS].gt(0).any(axis=1)]

    def left_by_agents(self) -> pd.DataFrame:
        """Return the smells and violations that agents introduced, and that are still there."""
        return self.lives[by_agents(self.lives) & self.lives["fate"].eq("present")]


def name_of_change(number: float | None, commit: str | None) -> str:
    """Return `#12` for a pull request with a number, and otherwise its commit's short id."""
    return str(commit)[:ID_LENGTH] if number is None or pd.isna(number) else f"#{number:.0f}"


def link(**view: object) -> str:
    """Return the address of a view of the explorer, from the folder of results."""
    return f"{PAGE}#{urlencode(view)}"
