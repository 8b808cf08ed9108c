import gc
import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright
from repositories import Repository
from warm.starting import warm_pythons

from agentdebt.core.runtime import user_messages

SLOW = "attempts", "faults", "archive"  # and any other file that runs a study


def pytest_configure(config):
    os.environ["AGENTDEBT_FULL_LOG"] = "1"  # It names the rules that ran.
    os.environ["OMP_NUM_THREADS"] = "1"  # The workers fill the cores.
    # A worker has inherited them, and empty means none. With the tools, all starts as for users.
    if "WARM_PYTHONS" not in os.environ and config.option.markexpr != "tools":
        starting = warm_pythons()
        starting.__enter__()
        config.add_cleanup(lambda: starting.__exit__(None, None, None))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a study stay in one process. The slow start first."""
    for item in items:
        group = "archive" if item.path.parent.name == "archive" else item.path.stem
        item.add_marker(pytest.mark.xdist_group(group))
    items.sort(key=lambda item: not is_slow(item))


def is_slow(item):
    return item.path.parent.name in SLOW or bool({"run", "Changing"} & vars(item.module).keys())


def pytest_xdist_auto_num_workers():
    """More than there are cores, since some tests mostly wait."""
    return min(len(os.sched_getaffinity(0)) + 2, 4)


def pytest_collection_finish():
    """Or each collection of garbage would go through all that the tests have imported."""
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.fixture
def brief(monkeypatch):
    """The terminal shows what users see."""
    monkeypatch.delenv("AGENTDEBT_FULL_LOG")


@pytest.fixture
def cold_attempts(monkeypatch):
    """For a test of their processes and signals, these jobs start as they do for users."""
    monkeypatch.setenv("COLD_SCRIPTS", ".attempt.py .attempt_batch.py .chain.py")


@pytest.fixture
def repository(tmp_path):
    made = Repository(tmp_path / "clone")
    yield made
    for store in made.stores:
        store.__exit__()


@pytest.fixture(autouse=True)
def warnings(tmp_path, monkeypatch):
    """The messages left for the user so far."""
    inbox = tmp_path / "notices"
    monkeypatch.setattr(user_messages, "INBOX", inbox)
    return lambda: sorted(file.read_text() for file in inbox.glob("*"))


@pytest.fixture(scope="module")
def chromium():
    if not (program := shutil.which("chromium")):
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:  # It turns background networking off.
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def tab(chromium):
    faults = []
    with chromium.new_context(offline=True) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda own: own.url.startswith("file:") or faults.append(own.url))
        yield page
    assert not faults


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parents[1]
