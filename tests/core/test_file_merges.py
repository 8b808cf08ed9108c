import random
import subprocess

import pytest

from agentdebt.core.git.merge import ConflictError, merge


def edited(lines, draw, mark):
    lines = list(lines)
    for number in range(draw.randint(1, 3)):
        at = draw.randrange(len(lines))
        lines[at : at + draw.randint(0, 4)] = [f"{mark} {number}\n"] * draw.randint(0, 3)
    return "".join(lines).encode()


@pytest.mark.parametrize("length", [30, 400])
def test_a_merge_equals_gits_whether_or_not_it_starts_git(repository, tmp_path, length):
    repository.commit({})
    store, draw, clean = repository.store(), random.Random(length), []
    lines = [f"value_{n} = compute({n})\n" if n % 5 else "\n" for n in range(length)]
    files = [tmp_path / name for name in ("ours", "base", "theirs")]
    for _ in range(150):
        ours, base, theirs = (
            edited(lines, draw, "a"),
            "".join(lines).encode(),
            edited(lines, draw, "b"),
        )
        for file, content in zip(files, (ours, base, theirs), strict=True):
            file.write_bytes(content)
        expected = subprocess.run(["git", "merge-file", "-p", *files], capture_output=True)
        clean.append(not expected.returncode)
        if clean[-1]:
            assert merge(store, base, ours, theirs) == expected.stdout
        else:
            with pytest.raises(ConflictError):
                merge(store, base, ours, theirs)
    assert 0 < sum(clean) < len(clean)
