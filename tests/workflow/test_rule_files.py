"""Each rule file can be read alone, though Snakemake runs them all in one namespace."""

import ast
import builtins
import re
import symtable
from collections import defaultdict
from functools import cache
from io import StringIO
from pathlib import Path
from types import SimpleNamespace

import pytest
from snakemake.parser import parse
from snakemake.sourcecache import LocalSourceFile

from agentdebt.core.runtime.bundled import WORKFLOW
from agentdebt.study.tables import all_tables

RULES = WORKFLOW / "rules"
FILES = sorted(RULES.rglob("*.smk"))
# Snakemake gives every file these. It gives more, such as `os`, but promises none of those.
GIVEN = {"workflow", "rules", "checkpoints", "expand", "ancient", "directory", "touch", "report"}
GIVEN |= {"unpack", "script", "shell", "config", *dir(builtins)}

each_file = pytest.mark.parametrize("file", FILES, ids=lambda file: str(file.relative_to(RULES)))


@cache
def as_python(file):
    sources = SimpleNamespace(open=lambda _: StringIO(file.read_text()))
    return parse(LocalSourceFile(str(file)), SimpleNamespace(sourcecache=sources), {})[0]


def names_in(file):
    """Return the global names that the file imports, defines and uses."""
    top = symtable.symtable(as_python(file), str(file), "exec")
    used, scopes = set(), [top]
    for scope in scopes:
        scopes += scope.get_children()
        used |= {s.get_name() for s in scope.get_symbols() if s.is_referenced() and s.is_global()}
    imported = {own.get_name() for own in top.get_symbols() if own.is_imported()}
    defined = {own.get_name() for own in top.get_symbols() if own.is_assigned()}
    return imported, {name for name in defined if not name.startswith("__")}, used


@each_file
def test_a_file_imports_what_it_uses_and_nothing_else(file):
    imported, defined, used = names_in(file)
    shared = [RULES / "common.smk", file.with_name("common.smk")]
    if file.name in ("replicate.smk", "reruns.smk"):  # They amend Replay's rules.
        shared.append(RULES / "replay/common.smk")
    known = GIVEN.union(imported, defined, *(names_in(own)[1] for own in shared if own.exists()))
    assert not {name for name in used - known if not name.startswith("__")}
    assert not imported - used


def test_no_name_has_two_meanings():
    """A function that Snakemake calls later would see whichever came last."""
    meanings = defaultdict(set)
    for file in FILES:
        for name in names_in(file)[1] - {"FETCHED"}:  # Several files add to it.
            meanings[name].add(file.name)
        for node in ast.parse(as_python(file)).body:
            for own in node.names if isinstance(node, ast.Import | ast.ImportFrom) else []:
                meanings[own.asname or own.name].add((getattr(node, "module", None), own.name))
    assert not {name: own for name, own in meanings.items() if own - {min(own, key=str)}}


@each_file
def test_every_job_has_a_log_of_its_own(file):
    rule = r"(?m)^( *)(?:rule|checkpoint|use rule \w+ as) (\w+)(?: with)?:\n((?:\1    .*\n)+)"
    for _, name, body in re.findall(rule, file.read_text()):
        if "output:" in body:  # The others are targets, which do nothing.
            assert re.search(rf'log:\s+"logs/{name}[/.]', body), name


@each_file
def test_no_rule_spells_a_tables_path(file):
    text = file.read_text().replace("{{", "{").replace("}}", "}")
    text = text.replace("{PROJECT}", "results/projects/{project}")
    assert not [table.path for table in all_tables() if table.file in text]


def test_only_one_module_reaches_into_snakemake():
    files = [*FILES, *Path(WORKFLOW, "src").rglob("*.py")]
    inner = re.compile(r"(?m)^\s*(?:from|import) snakemake\b|workflow\.(?:dag|persistence|rules)\b")
    assert [own.name for own in files if inner.search(own.read_text())] == [
        "snakemake_internals.py"
    ]
