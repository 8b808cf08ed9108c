"""The studies stand apart, so that an edit in one reruns no rule of another."""

from pathlib import Path

import pytest

import agentdebt
from agentdebt.core.runtime.code_digest import used_by

STUDIES = {"replay", "field", "review"}


@pytest.mark.parametrize("study", sorted(STUDIES))
def test_no_recipe_holds_another_studys_code(root, study):
    package = Path(agentdebt.__file__).parent
    scripts = list(root.glob(f"scripts/{study}/*.py"))
    assert scripts
    for script in scripts:
        tops = {file.relative_to(package).parts[0] for file in used_by(script) - {script}}
        assert tops & STUDIES <= {study}, script.name
