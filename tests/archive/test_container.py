"""Zip files that are damaged, or made to do harm."""

import stat
import zipfile

import pytest
from archives import forge

from agentdebt.archive import container
from agentdebt.core.runtime.user_messages import UserError

MEMBERS = {"a.txt": b"first " * 20, "folder/b.txt": b"second"}


def test_a_change_to_any_byte_is_caught(tmp_path):
    (tmp_path / "a.txt").write_bytes(MEMBERS["a.txt"])
    file = tmp_path / "archive.zip"
    container.write([("folder/a.txt", tmp_path / "a.txt")], file)
    container.verify(file)
    content = file.read_bytes()
    for at in range(len(content)):
        for bits in (0x01, 0xFF):
            file.write_bytes(content[:at] + bytes([content[at] ^ bits]) + content[at + 1 :])
            with pytest.raises(UserError):
                container.verify(file)
    for other in (content[:-1], content + b"\n", b"\n" + content, b""):
        file.write_bytes(other)
        with pytest.raises(UserError):
            container.verify(file)


@pytest.mark.parametrize(
    ("members", "problem"),
    [
        ({"a.txt": MEMBERS["a.txt"]}, "'folder/b.txt' is missing"),
        (MEMBERS | {"c.txt": b""}, "'c.txt' is extra"),
        (MEMBERS | {"a.txt": b"other"}, "'a.txt' is altered"),
    ],
)
def test_the_member_is_named(tmp_path, members, problem):
    with pytest.raises(UserError, match=f"checksums: {problem}. Get"):
        container.verify(forge(tmp_path / "archive.zip", members, listed=MEMBERS))


def special(name, mode=stat.S_IFREG, compression=zipfile.ZIP_STORED):
    info = zipfile.ZipInfo(name)
    info.external_attr, info.compress_type = mode << 16, compression
    return info


@pytest.mark.filterwarnings("ignore:Duplicate name")
@pytest.mark.parametrize(
    ("member", "problem"),
    [
        *((name, "no plain path") for name in ("../x", "/x", "a/../../x", "..\\x", "C:x", "a//x")),
        (special("link", stat.S_IFLNK), "link is a link"),
        (special("big", compression=zipfile.ZIP_BZIP2), "unknown compression"),
        ("a.txt", "a.txt is there twice"),
        ("folder", "folder is there twice"),
    ],
)
def test_a_hazard_is_refused(tmp_path, member, problem):
    with pytest.raises(UserError, match=f"not safe to unpack: .*{problem}"):
        container.verify(forge(tmp_path / "archive.zip", MEMBERS, more=[(member, b"..")]))


def test_the_limit_on_size(tmp_path, monkeypatch):
    file = forge(tmp_path / "archive.zip", {"zeros": bytes(10**7)})
    monkeypatch.setattr(container, "_ALWAYS_ALLOWED", 10**6)
    with pytest.raises(UserError, match=r"would unpack to 0\.01 GB"):
        container.verify(file)
    container.verify(file, most_bytes=10**8)
