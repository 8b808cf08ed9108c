"""A folder that is turned from one set of files into the next."""

import os

import pytest

from agentdebt.code.builds.checkout import Checkout, Entry


@pytest.fixture
def store(repository):
    repository.commit({})
    return repository.store()


def held(folder):
    """The files with their content, the links with their targets, and the empty folders."""
    found = {}
    for path in folder.rglob("*"):
        name = str(path.relative_to(folder))
        if path.is_symlink():
            found[name] = path.readlink()
        elif path.is_file() or not any(path.iterdir()):
            found[name] = path.read_bytes() if path.is_file() else None
    return found


def test_a_file_a_folder_and_a_link_take_each_others_place(store, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    link = Entry("120000", store.write(bytes(outside)).decode())
    checkout = Checkout(store, tmp_path / "shown")
    for files, expected in [
        ({"a": b"1"}, {"a": b"1"}),
        ({"a/b/c": b"2"}, {"a/b/c": b"2"}),
        ({"a": link}, {"a": outside}),
        ({"a": link, "a/b": b"3"}, {"a/b": b"3"}),
        ({"a": link}, {"a": outside}),
        ({"a": b"4"}, {"a": b"4"}),
    ]:
        checkout.show(files)
        assert (held(checkout.folder), held(outside)) == (expected, {})


def test_a_path_that_leads_out_or_cannot_be_held_is_left_out(store, tmp_path):
    odd = os.fsdecode(b"caf\xe9\n")
    paths = (
        "../out",
        "a/../../out",
        f"{tmp_path}/out",
        "a//b",
        "",
        "n" * 256,
        "a/" * 2500 + "b",
        odd,
    )
    (checkout := Checkout(store, tmp_path / "shown")).show(dict.fromkeys(paths, b"1"))
    assert held(checkout.folder) == {odd: b"1"}
    assert not (tmp_path / "out").exists()


def test_what_a_program_has_changed_is_put_back_and_nothing_else_is_written(store, tmp_path):
    files = dict.fromkeys(("kept", "changed", "deleted", "moved/own", "locked/own"), b"1")
    (checkout := Checkout(store, folder := tmp_path / "shown")).show(files)
    written = (folder / "kept").stat().st_ctime_ns
    (folder / "changed").write_bytes(b"22")
    (folder / "deleted").unlink()
    (folder / "moved").rename(outside := tmp_path / "outside")
    (folder / "moved").symlink_to(outside)
    (outside / "own").write_bytes(b"mine")
    (folder / "locked/new").mkdir()
    (folder / "locked").chmod(0)
    checkout.tidy()
    checkout.show(files)
    assert (held(folder), held(outside)) == (files, {"own": b"mine"})
    assert (folder / "kept").stat().st_ctime_ns == written
