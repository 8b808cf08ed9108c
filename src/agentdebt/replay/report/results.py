"""The result tables, as Replay's report reads them."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import fmean

import pandas as pd

from agentdebt.code.analyzers.catalogue import Metric, read_catalogue, without_terms
from agentdebt.code.languages.outline import LEVELS
from agentdebt.core.report.rows import grouped, total, where
from agentdebt.core.report.study import StudyResults, WrittenTables
from agentdebt.core.tables.columns import STATUSES
from agentdebt.core.tables.protocol import PROTOCOL
from agentdebt.core.tables.table import Row
from agentdebt.replay.authors import HUMAN
from agentdebt.replay.report import summaries
from agentdebt.replay.report.answers import Answers
from agentdebt.replay.report.comparisons import ComparisonNames, Comparisons
from agentdebt.replay.report.growth import Growth
from agentdebt.replay.tables import audit, findings, inference, verification
from agentdebt.replay.tables.variants import REGISTERED

# Many patches change no production code and would look clean, so both are always shown.
SCOPES = {"all": "Production and test code", "production": "Production code only"}
MOST_TRACED = 8


@dataclass(frozen=True)
class Results(StudyResults):
    """The tables that several parts of the report show. A part reads any other from `tables`."""

    tables: WrittenTables
    cutoff: str | None
    models: list[str]  # without their repetitions, which the tables do hold
    metrics: list[Metric]
    projects: list[Row]
    attrition: list[Row]
    conduct: list[Row]
    rates: list[Row]
    scores: list[Row]
    debt: list[Row]
    findings: list[Row]
    tests: pd.DataFrame
    sensitivity: pd.DataFrame
    attempts: list[Row]
    losses: list[Row]
    slopes: summaries.Slopes
    traced: list[str]  # the projects whose trajectories are drawn
    trajectories: list[Row]
    impossible: int
    sample: list[Row]
    stability: list[Row]
    audit: list[Row]
    agreement: list[Row]
    corrected: list[Row]
    protocol: list[Row]
    evolution: bool  # whether the study has RQ3

    @property
    def audited(self) -> bool:
        return self.tables.has(audit.AUDIT)

    @property
    def primary_metrics(self) -> list[Metric]:
        return [metric for metric in self.metrics if metric.primary]

    @cached_property
    def answers(self) -> Answers:
        return Answers(self.tables, self.metrics)

    @cached_property
    def growth(self) -> Growth:
        return Growth(self.tables, self.metrics)

    @cached_property
    def names(self) -> ComparisonNames:
        return ComparisonNames(self.models, self.metrics)

    @cached_property
    def comparisons(self) -> Comparisons:
        made = self.tests if self.evolution else self.tests[self.tests["hypothesis"] != "H03"]
        return Comparisons(made, self.names)

    @cached_property
    def authors(self) -> list[str]:
        """Return the human, the models and their repetitions."""
        return list(dict.fromkeys([HUMAN, *self.models, *(row["model"] for row in self.conduct)]))

    @cached_property
    def exclusions(self) -> dict[str, int]:
        """Count the issues that became no task by reason, the commonest first."""
        counts = {r: n for r, n in self.outcomes(HUMAN).items() if r not in STATUSES}
        return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))

    def outcomes(self, author: str) -> dict[str, int]:
        own = grouped(where(self.attrition, model=author), "reason")
        return dict.fromkeys(STATUSES, 0) | {name: total(own[name], "count") for name in own}

    def by_level(
        self, model: str, scope: str = "all", variant: str = REGISTERED, score: str = "f1"
    ) -> dict[str, Row]:
        """Return the model's row of scores.csv for each level."""
        none = dict.fromkeys(("mean", "mean_low", "mean_high")) | {"n": 0, "undefined": 0}
        own = self._scores.get((model, scope, variant, score), [])
        return dict.fromkeys(LEVELS, none) | {row["level"]: row for row in own}

    def mean_f1(self, scope: str = "all", variant: str = REGISTERED) -> dict[str, float | None]:
        """Return for each level the mean of the models' means."""
        models = [self.by_level(model, scope, variant) for model in self.models]
        means = {
            level: [own[level]["mean"] for own in models if own[level]["mean"] is not None]
            for level in LEVELS
        }
        return {level: fmean(own) if own else None for level, own in means.items()}

    @property
    def no_production(self) -> tuple[int, int]:
        """Count the models' patches that change no production code, and all applied or empty."""
        own = [row for row in self.conduct if row["model"] in self.models]
        return total(own, "no_production"), total(own, "applied") + total(own, "empty")

    @property
    def dilutes_slopes(self) -> bool:
        by_issue_only = {row["sampled_by"] for row in self.sample} == {"issues"}
        return by_issue_only and any(row["sample"] < row["population"] for row in self.sample)

    @property
    def frozen_at(self) -> str | None:
        return self.protocol[0]["frozen_at"] if self.protocol else None

    @property
    def deviations(self) -> list[Row]:
        return where(self.protocol, deviates=True)

    @cached_property
    def _scores(self) -> dict[tuple[str, ...], list[Row]]:
        return grouped(self.scores, "model", "scope", "variant", "score")


def read_results(
    tables: WrittenTables,
    catalogue: Path,
    title: str,
    alpha: float,
    cutoff: str | None,
    models: list[str],
    analyzers: list[str],
    evolution: bool = True,
) -> Results:
    """Read what the report shows of the tables."""
    results, rows = tables.folder, tables.rows
    projects, slopes = rows(findings.PROJECTS), summaries.summarise_slopes(results)
    languages = {project["language"] for project in projects}
    metrics = without_terms(read_catalogue(catalogue, analyzers, languages))
    by_size = sorted(projects, key=lambda project: -project["released_tasks"])
    traced = [own["project"] for own in by_size if own["project"] in slopes.projects][:MOST_TRACED]
    primary = {metric.name for metric in metrics if metric.primary}
    trajectories, impossible = summaries.select_trajectories(results, traced, primary)
    return Results(
        title,
        alpha,
        any(project["synthetic"] for project in projects),
        tables,
        cutoff,
        models,
        metrics,
        projects=projects,
        attrition=rows(findings.ATTRITION),
        conduct=rows(findings.PATCH_COUNTS),
        rates=rows(verification.RATES),
        scores=rows(inference.MEAN_SCORES),
        debt=rows(findings.DEBT),
        findings=rows(findings.FINDINGS_BY_RULE),
        tests=inference.TESTS.frame(results / inference.TESTS.path),
        sensitivity=inference.SENSITIVITY.frame(results / inference.SENSITIVITY.path),
        attempts=summaries.summarise_attempts(results),
        losses=summaries.count_losses(results),
        slopes=slopes,
        traced=traced,
        trajectories=trajectories,
        impossible=impossible,
        sample=rows(findings.SAMPLE),
        stability=rows(findings.STABILITY),
        audit=rows(audit.AUDIT),
        agreement=rows(audit.AGREEMENT),
        corrected=rows(audit.CORRECTED),
        protocol=rows(PROTOCOL),
        evolution=evolution,
    )
