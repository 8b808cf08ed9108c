"""Packs that were stored earlier open."""

import shutil
from pathlib import Path

from storing import scanned

from agentdebt.replay.verification.kept import KeptVerdicts

STORED = Path(__file__).with_name("packs")
TASK = "0123456789abcdef" * 4


def test_a_packed_scan_is_not_made_again(tmp_path, monkeypatch):
    shutil.copytree(STORED / "scans", tmp_path / "resources/cache/scans")
    monkeypatch.chdir(tmp_path)
    assert scanned(0) == 77


def test_verdicts_are_found_in_a_pack(tmp_path):
    folder = shutil.copytree(STORED / "verdicts", tmp_path / "verdicts")
    found = [KeptVerdicts(folder, TASK).find(digit * 40) for digit in "ab"]
    assert found == [{"verdict": "passes"}, None]
    assert KeptVerdicts(folder, TASK[::-1]).find("a" * 40) is None
