import tempfile

import pytest
from attempting import KEY, Bench, processes_in


@pytest.fixture(autouse=True)
def _model_key(monkeypatch):
    monkeypatch.setenv("MODEL_KEY", KEY)
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def bench(repository, tmp_path, monkeypatch):
    """After every test that uses it: no process and no copy is left behind."""
    # Longer than a socket's path may be.
    scratch = tmp_path / ("scratch folder " * 7).strip()
    scratch.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    yield Bench(repository, tmp_path / "ledger")
    assert not processes_in(scratch)
    assert not list(scratch.iterdir())
