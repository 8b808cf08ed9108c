"""The registries are cheap to read, and what they load late still decides reruns."""

import os
import subprocess
import sys
from pkgutil import resolve_name

import pytest
from changing import Changing
from studies import copy_workflow, rules_run

from agentdebt.code.analyzers.registry import PER_FILE, SCANNERS
from agentdebt.replay.attempts.registry import PINNED_AGENTS
from agentdebt.replay.issues.config import TRACKERS

LATE = [path for own in PER_FILE.values() for path in own.code]
LATE += [own.scanner for own in SCANNERS.values()]
LATE += [*PINNED_AGENTS.values(), *(keys.reader for keys in TRACKERS.values())]


@pytest.mark.parametrize("import_path", LATE)
def test_each_import_path_leads_to_something(import_path):
    assert resolve_name(import_path)


def test_reading_the_schema_imports_no_implementation():
    program = "import sys, agentdebt.study.schema; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "agentdebt.code.analyzers.registry" in loaded
    assert not {path.partition(":")[0] for path in LATE} & set(loaded)


def test_an_edit_to_an_analyzer_reruns_the_rules_that_load_it(root, tmp_path, monkeypatch):
    library = copy_workflow(root, tmp_path / "copy") / "src"
    monkeypatch.setenv("PYTHONPATH", str(library), prepend=os.pathsep)
    monkeypatch.setenv("WARM_PYTHONS", "")  # They have imported the original.
    study = Changing(tmp_path / "study")
    (study.folder / "exports").mkdir()
    study.settings |= {"analyzers": ["syntax", "jasome"], "jasome": {"exports": "exports"}}
    issue = "example__kitchen-1"
    files = "metrics/syntax/m.parquet", f"sat/syntax/{issue}/m.json", f"sat/jasome/{issue}/m.json"
    targets = [f"results/projects/kitchen/{file}" for file in files]
    study.run(*targets)

    def rerun_after_editing(*modules):
        for module in modules:
            with (library / f"agentdebt/code/analyzers/{module}.py").open("a") as file:
                file.write("# edited\n")
        return set(rules_run(study.run(*targets)))

    others = "pmd/files", "scanners/ck"
    assert rerun_after_editing("syntax/smells", *others) == {"measure_built_in", "dossier"}
    assert rerun_after_editing("scanners/jasome") == {"scanner", "scan_report"}
