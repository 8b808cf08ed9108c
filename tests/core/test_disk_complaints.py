"""Telling a full disk from a test that only speaks of one."""

import errno
import os

import pytest

from agentdebt.core.runtime.disk import require_no_complaint

SAID = "expected an error: Disk quota exceeded"


def test_words_alone_are_no_fault_of_a_disk_that_has_room(tmp_path):
    require_no_complaint(SAID, tmp_path, enough=1e6)
    assert not list(tmp_path.iterdir())
    with pytest.raises(OSError, match="No space left"):
        require_no_complaint("No space left on device", tmp_path, enough=1e18)


def test_a_quota_is_found_although_the_disk_looks_free(tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EDQUOT, os.strerror(errno.EDQUOT))

    monkeypatch.setattr(os, "posix_fallocate", refuse)
    require_no_complaint("All is well", tmp_path, enough=1e6)
    with pytest.raises(OSError, match="quota"):
        require_no_complaint(SAID, tmp_path, enough=1e6)
