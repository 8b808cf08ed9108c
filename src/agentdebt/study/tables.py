"""All declared tables, and the files of them that a study writes."""

from collections.abc import Iterable, Iterator, Mapping
from functools import reduce
from itertools import product
from types import ModuleType
from typing import Any, NamedTuple

from agentdebt.code.analyzers import tables as measured
from agentdebt.core.tables import protocol
from agentdebt.core.tables.table import Table
from agentdebt.field import tables as field
from agentdebt.field.debt import tables as debt
from agentdebt.field.pairs import tables as pairs
from agentdebt.replay.tables import (
    answers,
    audit,
    chains,
    compounding,
    findings,
    inference,
    rewrites,
    stages,
    verification,
)
from agentdebt.review import tables as review
from agentdebt.study.schema import Study

# The modules that declare tables, each with the setting that turns their study on.
_DECLARED_IN: dict[ModuleType, bool | str] = {
    **dict.fromkeys((answers, findings, inference, compounding, audit), "projects"),
    protocol: True,
    **dict.fromkeys((stages, verification, measured, chains, rewrites), "projects"),
    **dict.fromkeys((field, debt, pairs), "field"),
    review: "review",
}
_USUAL_WILDCARDS: Mapping[str, str | tuple[str, ...]] = {
    "project": "projects",
    "analyzer": "analyzers",
    "model": "authors",
    "part": "field.parts",
}


class TableFile(NamedTuple):
    """One file of a table, with the values of its path's wildcards."""

    table: Table
    names: dict[str, str]

    @property
    def path(self) -> str:
        """Return its path, which is the same in an archive and in the folder of a run."""
        return self.table.file.format(**self.names)


def all_tables(modules: Iterable[ModuleType] = _DECLARED_IN) -> list[Table]:
    """Return the tables that the modules declare, those in results/tables/ first."""
    declared = (value for module in modules for value in vars(module).values())
    in_order = {table.path: table for table in declared if isinstance(table, Table)}
    return sorted(in_order.values(), key=lambda table: not table.path.startswith("tables/"))


def table_files(study: Study) -> Iterator[TableFile]:
    """Yield every file of a table that a run of the study writes."""
    for table in all_tables(own for own, key in _DECLARED_IN.items() if setting(study, key)):
        yield from files_of(table, study)


def files_of(table: Table, study: Study) -> Iterator[TableFile]:
    """Yield the files of one table, or none if the study does not write it."""
    if setting(study, table.written):
        lists = {**_USUAL_WILDCARDS, **table.for_each}
        values = {n: setting(study, own) for n, own in lists.items() if f"{{{n}}}" in table.path}
        for chosen in product(*values.values()):
            yield TableFile(table, dict(zip(values, map(str, chosen), strict=True)))


def setting(study: Study, declared: object) -> Any:
    """Return the setting that a declaration names by a dotted path, or the declared constant."""
    return reduce(getattr, declared.split("."), study) if isinstance(declared, str) else declared
