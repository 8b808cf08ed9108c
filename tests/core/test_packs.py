"""Entries in packs, with real processes that share them and are killed."""

import hashlib
import multiprocessing
import os
import random
import resource
import signal

import pytest

from agentdebt.core.runtime import packs as packing
from agentdebt.core.runtime.packs import Packs, packs_for
from agentdebt.core.runtime.user_messages import UserError

FORK = multiprocessing.get_context("fork")
pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


def key(number, start=""):
    return (start + hashlib.sha256(str(number).encode()).hexdigest())[:64]


def found(packs, name):
    return (entry := packs.find(name)) and entry.content


def started(work, *arguments):
    process = FORK.Process(target=work, args=arguments)
    process.start()
    return process


@pytest.fixture
def packs(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: None)  # No test here cuts the power.
    return Packs(tmp_path / "packs")


def test_an_entry_never_changes(packs):
    packs.add(key(1), b"first")
    packs.add(key(1), b"second")
    assert found(packs, key(1)) == b"first"


def test_full_packs_overflow_and_deleting_one_loses_only_its_own(packs, tmp_path):
    keys = [key(number, "ab") for number in range(600)]
    for own in keys:
        packs.add(own, own.encode())
    names = {file.name for file in (tmp_path / "packs").iterdir()}
    assert names == {"a.pack", "ab.pack", *(f"{own[:3]}.pack" for own in keys[512:])}
    (tmp_path / "packs/a.pack").unlink()
    assert [found(packs, own) for own in keys] == [None] * 256 + [k.encode() for k in keys[256:]]


def test_the_projection_of_files_holds_for_real_packs(packs, tmp_path, monkeypatch):
    monkeypatch.setattr(packing, "_ENTRIES", 8)
    for number in range(1500):
        packs.add(key(number), b"")
    assert len(list((tmp_path / "packs").iterdir())) == pytest.approx(packs_for(1500), rel=0.25)


def test_processes_that_share_packs_make_each_entry_once(packs, tmp_path):
    keys = [key(number, "a") for number in range(300)]

    def work(seed):
        for own in keys[:50] + random.Random(seed).sample(keys, len(keys)):
            with packs.claim(own):
                if found(packs, own) is None:
                    with (tmp_path / "made").open("a") as made:
                        made.write(f"{own}\n")
                    packs.add(own, own.encode() * 100)

    for process in [started(work, seed) for seed in range(4)]:
        process.join()
        assert process.exitcode == 0
    assert sorted((tmp_path / "made").read_text().split()) == sorted(keys)
    assert [found(packs, own) for own in keys] == [own.encode() * 100 for own in keys]


def test_a_claim_holds_up_no_other_key(packs):
    def work():
        signal.alarm(60)
        with packs.claim(key(2, "aaaaaa")):
            pass

    with packs.claim(key(1, "aaaaaa")):
        (other := started(work)).join()
    assert other.exitcode == 0


@pytest.mark.parametrize("when", ["within the entry", "before its line"])
def test_a_kill_loses_only_the_entry_in_flight(packs, when):
    first, lost, later = (key(number, "a") for number in range(3))
    packs.add(first, b"first")

    def work():
        if when == "within the entry":
            signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))
        os.fsync = lambda _: os.kill(os.getpid(), signal.SIGKILL)
        with packs.claim(lost):
            packs.add(lost, os.urandom(30_000))

    (killed := started(work)).join()
    assert killed.exitcode == -(signal.SIGXFSZ if when == "within the entry" else signal.SIGKILL)
    assert (found(packs, first), found(packs, lost)) == (b"first", None)
    with packs.claim(lost):
        packs.add(later, b"later")
        packs.add(lost, b"again")
    assert [found(packs, own) for own in (first, lost, later)] == [b"first", b"again", b"later"]


def test_no_damage_gives_another_entrys_content(packs, tmp_path):
    contents = {key(number, "a"): b"entry %d" % number for number in range(3)}
    for own, content in contents.items():
        packs.add(own, content)
    pack = tmp_path / "packs/a.pack"
    whole = pack.read_bytes()
    used = [*range(3 * packing._LINE), *range(packing._TABLE, len(whole))]
    cut = (whole[:at] for at in used)
    flipped = (whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in used)
    for damaged in (*cut, *flipped):
        pack.write_bytes(damaged)
        for own, content in contents.items():
            try:
                assert found(packs, own) in (content, None)
            except UserError as error:
                assert "a.pack is damaged; delete it" in str(error)  # noqa: PT017


def test_an_entry_that_was_cut_off_stays_damaged_when_another_is_added(packs, tmp_path):
    first, cut, later = (key(number, "a") for number in range(3))
    packs.add(first, b"1")
    size = (pack := tmp_path / "packs/a.pack").stat().st_size
    packs.add(cut, b"2")
    os.truncate(pack, size)
    packs.add(later, b"3")
    assert (found(packs, first), found(packs, later)) == (b"1", b"3")
    with pytest.raises(UserError, match="is damaged"):
        found(packs, cut)
