"""The clock of a test's time limit, with scripted time and load."""

import pytest

from agentdebt.code.builds import sealed


@pytest.mark.parametrize(("load", "counted"), [(0.5, 120), (4, 120), (12, 40), (4000, 12)])
def test_a_crowded_machine_gives_a_test_more_time_but_not_without_end(monkeypatch, load, counted):
    monkeypatch.setattr(sealed.clock, "awake", iter([1000, 1120]).__next__)
    monkeypatch.setattr(sealed.os, "getloadavg", lambda: (load, 0, 0))
    monkeypatch.setattr(sealed.os, "cpu_count", lambda: 4)
    assert sealed.Stopwatch().seconds() == counted
