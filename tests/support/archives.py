"""Reading and forging archives with the standard library alone, as someone else might."""

import hashlib
import io
import json
import subprocess
import zipfile

import pyarrow.parquet
import yaml


def members_of(file):
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def forge(file, members, listed=None, more=()):
    """With right checksums of `listed`, by default the members, and a right seal."""
    members = {name: content for name, content in members.items() if name != "SHA256SUMS"}
    sums = "".join(
        f"{hashlib.sha256(content).hexdigest()}  {name}\n"
        for name, content in (listed or members).items()
        if name != "SHA256SUMS"
    )
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in [*members.items(), *more, ("SHA256SUMS", sums)]:
            archive.writestr(name, content)
        archive.comment = b"sha256:" + b"0" * 64
    body = file.read_bytes()[:-64]
    file.write_bytes(body + hashlib.sha256(body).hexdigest().encode())
    return file


def small_archive(file, **zenodo):
    """It passes verification, and holds no study."""
    manifest = json.dumps({"format": 1, "tools": {}})
    return forge(
        file, {"manifest.json": manifest.encode(), ".zenodo.json": json.dumps(zenodo).encode()}
    )


def rows_of(content):
    return pyarrow.parquet.read_table(io.BytesIO(content)).to_pylist()


def with_cell(content, column, value):
    """A Parquet file with another value in its first row."""
    table = pyarrow.parquet.read_table(io.BytesIO(content))
    first, *rest = table.to_pylist()
    written = io.BytesIO()
    edited = pyarrow.Table.from_pylist([first | {column: value}, *rest], table.schema)
    pyarrow.parquet.write_table(edited, written)
    return written.getvalue()


def with_settings(members, edit):
    study = yaml.safe_load(members["study.yaml"])
    edit(study)
    return members | {"study.yaml": yaml.safe_dump(study).encode()}


def git(folder, *arguments, stdin=None):
    return subprocess.check_output(["git", "-C", folder, *arguments], input=stdin)


def opened(members, scratch):
    """Every member as the text that a reader could get out of it."""
    for name, content in members.items():
        if name.endswith(".parquet"):
            yield name, str(rows_of(content))
        elif name.endswith(".zip"):
            yield from opened(members_of(io.BytesIO(content)), scratch)
        elif name.endswith(".pack"):
            git(scratch, "init", "--quiet", "--bare")
            git(scratch, "index-pack", "--stdin", stdin=content)
            objects = git(scratch, "cat-file", "--batch-all-objects", "--batch")
            yield name, objects.decode(errors="replace")
        else:
            yield name, content.decode(errors="replace")


def holders(members, scratch, *texts):
    scratch.mkdir(exist_ok=True)
    return {name for name, text in opened(members, scratch) if any(t in text for t in texts)}
