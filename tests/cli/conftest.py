"""A clone and a cache for the command `debt`."""

import pytest
from debt_command import CART, PLAIN


@pytest.fixture
def debt_cache(tmp_path, monkeypatch, request):
    if "with_pmd" not in request.node.name:  # That test needs the installed tool.
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache/agentdebt/debt"


@pytest.fixture
def clone(repository):
    repository.commit({CART: PLAIN, "README.md": "A shop\n", ".gitignore": "target/\n"})
    return repository
