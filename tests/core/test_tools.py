"""Installing from conda-forge."""

import subprocess
import sys

import pytest

from agentdebt.core.runtime.tools import install
from agentdebt.core.runtime.user_messages import UserError

INSTALL = """
import sys
from pathlib import Path
from agentdebt.core.runtime.tools import install
print(install(Path(sys.argv[1])), "rattler" in sys.modules)
"""


def environment(folder, monkeypatch, package):
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder / "cache"))
    file = folder / "small.yaml"
    file.write_text(f"channels: [conda-forge]\ndependencies: [{package}]\n")
    return file


def test_a_job_never_loads_rattler_whose_threads_can_crash_its_exit(tmp_path, monkeypatch):
    file = environment(tmp_path, monkeypatch, "tzdata")
    prefix, loaded = subprocess.check_output([sys.executable, "-c", INSTALL, file]).decode().split()
    assert (tmp_path / prefix / "share/zoneinfo/Europe/Oslo").is_file()
    assert loaded == "False"


def test_a_failed_installation_gives_its_cause(tmp_path, monkeypatch):
    with pytest.raises(UserError, match=r"small could not be installed .*tzdata ==1900a"):
        install(environment(tmp_path, monkeypatch, "tzdata==1900a"))
