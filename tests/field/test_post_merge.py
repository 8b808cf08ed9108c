"""Churn, reverts and the survival of lines."""

import re
from collections import Counter
from random import Random

import pytest
from forge import day, measure, pick

REVERTS = "revert_word", "revert_marked", "revert_named"


def lines(*numbers):
    return "".join(f"line{number} = 0\n" for number in numbers)


def test_churn_counts_later_commits_to_the_most_changed_file_in_the_window(forge):
    forge.on(1).commit({"big.py": lines(0)}, "Before")
    forge.on(10).land(1, {"big.py": lines(*range(21)), "small.py": lines(*range(5))})
    for at, path in enumerate(["big.py", "small.py", "big.py"], 1):
        forge.on(10 + at).commit({path: lines(*range(21 + at))})
    forge.on(100).commit({"big.py": lines(*range(30))}, "On the window's last second")
    forge.on(100.001).commit({"big.py": ""}, 'Revert "Change (#1)"')
    row = forge.measure()[1]
    assert pick(row, "main_file", "churn", "churn_per_100") == ("big.py", 3, 12)
    assert pick(row, *REVERTS, "survival") == (False, False, False, 1)
    assert pick(forge.measure(window=2)[1], "churn") == (1,)


def test_a_later_merge_counts_by_its_commits_and_an_unmerged_branch_not_at_all(forge):
    forge.on(1).land(1, {"a.py": lines(1, 2)})
    forge.on(2).propose(2, *(({"a.py": lines(1, 2, n)}, "More") for n in (3, 4)))
    forge.propose(3, ({"a.py": ""}, 'Revert "Change (#1)"'))
    forge.on(3).merge(2)
    forge.on(200).commit({})
    assert pick(forge.measure()[1], "churn", "revert_word") == (2, False)


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Tidy up", (False, False, False)),
        ("Avoid an irreverting step", (False, False, False)),
        ("Mend it\n\nWe could have reverted it.", (True, False, False)),
        ("Do not revert #12", (True, False, False)),
        ('Revert "Other work (#123)"', (True, True, False)),
        ('Revert "Add a cache"\n\nThis reverts commit 1234567.', (True, True, False)),
        ('Revert "Add a cache of names"', (True, True, False)),
        ('Revert "Add a cache"', (True, True, True)),
        (
            'Revert "Other work (#13)"\n\nThis reverts commit 1234567. It broke #12.',
            (True, True, False),
        ),
        ("Revert the cache (#14)\n\nThe cache of #12 was too large.", (True, True, True)),
        ("Revert the cache\n\nReverts acme/shop#12", (True, True, True)),
        ("revert: #12", (True, True, True)),
        ("Go back\n\nThis reverts commit {own}.", (True, True, True)),
    ],
)
def test_the_three_definitions_of_a_revert(forge, message, expected):
    own = forge.on(1).land(12, {"a.py": lines(1, 2)}, "Add a cache")
    later = forge.on(2).commit({"a.py": lines(1)}, message.format(own=own))
    forge.on(200).commit({})
    row = forge.measure()[12]
    assert pick(row, *REVERTS) == expected
    assert row["reverted_by"] == (later if expected[2] else None)


def test_gits_own_revert_of_a_merge_is_found(forge):
    forge.on(1).propose(1, ({"a.py": lines(1, 2)}, "Revert an idea"))
    merge = forge.merge(1)
    forge.on(2).git("revert", "--mainline", "1", "--no-edit", merge)
    forge.on(200).commit({})
    assert pick(forge.measure()[1], *REVERTS, "churn", "survival") == (True, True, True, 1, 0)


def test_a_short_window_is_censored_even_if_it_holds_a_revert(forge):
    forge.on(1).land(1, {"a.py": lines(1)})
    forge.on(2).land(2, {"b.py": lines(1)})
    forge.on(91).commit({"b.py": None}, 'Revert "Change (#2)"')
    rows = forge.measure()
    assert pick(rows[1], "merge_status", "revert_word") == ("measured", False)
    assert pick(rows[2], "merge_status", "revert_word", "churn") == ("censored", None, None)
    assert rows[2]["lines_status"] == "measured"
    assert forge.measure(observed=day(100)[:10])[2]["revert_named"]
    copy = measure(repositories={"shop": forge.path.as_uri()})
    assert copy.pull_requests[1]["merge_status"] == "censored"


def test_an_object_that_the_clone_lacks_loses_only_what_needs_it(forge):
    forge.on(1).land(1, {"a.py": lines(1)})
    forge.on(100).land(2, {"b.py": lines(2)})
    forge.on(101).land(3, {"c.py": lines(3)})
    forge.on(300).commit({})
    blob = forge.git("rev-parse", "HEAD:b.py").strip()
    (forge.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    rows = forge.measure()
    assert [pick(row, "lines_status", "merge_status") for row in rows.values()] == [
        ("measured", "measured"),
        ("missing_patch", "missing_patch"),
        ("measured", "measured"),
    ]


def test_odd_files_are_measured(forge):
    forge.on(1).land(1, {'caf\xe9 "x"\t.py': b"eval(caf\xe9)\r\n", "logo.png": b"\0\1"})
    (forge.path / "link.py").symlink_to("README")
    forge.land(2, {})
    forge.land(3, {})
    forge.on(200).commit({})
    rows = forge.measure()
    assert pick(rows[1], "main_file", "code_injection", "survival") == ('caf\xe9 "x"\t.py', 1, 1)
    assert rows[2]["lines_status"] == "no_source_lines"
    assert rows[3]["merge_status"] == "no_change"


def test_a_large_change_is_measured_as_far_as_the_paper_does(forge):
    forge.land(1, {f"{number:03}.py": "eval(x)\n" for number in range(101)})
    assert pick(forge.measure()[1], "lines_status", "code_injection") == ("measured_in_part", 100)


@pytest.mark.parametrize("seed", range(3))
def test_survival_is_what_git_blame_says(forge, seed):
    random, files, landed, fresh = Random(seed), {}, {}, iter(range(10**6))
    for number in range(1, 25):
        path = random.choice([*files, f"{number}.py"])
        old = files.pop(path, [])
        changes = {path: None} if old else {}
        if not old or random.random() < 0.9:
            start, is_moved = random.randint(0, len(old)), len(old) > 20 and random.random() < 0.3
            new = [next(fresh) for _ in range(random.randint(1, 3) if old else 30)]
            path = f"moved/{number}.py" if is_moved else path
            files[path] = old[:start] + new + old[start + random.randint(0, 6) :]
            changes[path] = lines(*files[path])
        forge.on(number - 0.5).propose(number, (changes, "Work"))
        forge.on(number)
        landed[number] = random.choice([forge.merge, forge.squash, forge.rebase])(number)
    rows = forge.measure(window=8)
    for number in range(1, 17):
        end = landed[number + 8]
        blamed = Counter()
        for path in forge.git("ls-tree", "-r", "--name-only", end).split():
            blame = forge.git("blame", "--first-parent", "-l", end, "--", path)
            blamed.update(re.findall(r"^\w+", blame, re.MULTILINE))
        assert rows[number]["surviving_lines"] == blamed[landed[number]]
    assert any(0 < (row.get("survival") or 0) < 1 for row in rows.values())
