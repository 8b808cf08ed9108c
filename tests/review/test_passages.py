"""From diffs to passages and valid lines, and from findings to what GitHub is sent."""

import random
import re
import subprocess

import pytest

from agentdebt.core.git.diffs import FileDiff, lines_of
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.review.comment import Comment
from agentdebt.review.index import Neighbour
from agentdebt.review.passages import files_of, passages
from agentdebt.review.reviewer import Review, ReviewComment
from agentdebt.review.service.wording import payload

DIFF = b"--- a/a.py\n+++ b/a.py\n@@ -1,4 +1,6 @@\n x = 1\n+x = 10\n\n+y = 2\n z\n z\n"


def git_diff(folder, name, before, after, *options):
    for side, lines in (("a", before), ("b", after)):
        (folder / side).mkdir(exist_ok=True)
        (folder / side / name).write_text("".join(f"{line}\n" for line in lines))
    arguments = ["git", "diff", "--no-index", "--no-prefix", *options, f"a/{name}", f"b/{name}"]
    return subprocess.run(arguments, cwd=folder, capture_output=True).stdout


def test_every_added_line_is_in_a_passage_under_its_own_number(tmp_path):
    chance = random.Random(1)
    for _ in range(40):
        before = [f"old {n}" for n in range(chance.randrange(150))]
        after = [line for line in before if chance.random() < chance.choice([0.7, 1])]
        for block in range(chance.randint(1, 4)):
            at, sign = chance.randint(0, len(after)), chance.choice(["", "++ b/", "@@ ", "\f"])
            after[at:at] = [f"{sign}new {block}.{n};" for n in range(chance.choice([1, 70]))]
        name = chance.choice(["plain.py", "é b.py", 'q"q.py'])
        diff = git_diff(tmp_path, name, before, after, *chance.choice([[], ["--color"], ["-U0"]]))
        found = list(passages(files_of(diff)))
        assert {own.path for own in found} == {name}
        assert all(
            own.hunk.split("\n")[-1][0] in "+-" and own.hunk.count("\n") <= 33 for own in found
        )
        for number, line in enumerate(after, 1):
            assert "new" not in line or number in [own.line_of(line) for own in found]


def test_a_folder_whose_name_ends_like_gits_prefix(repository):
    kept = "".join(f"kept {number}\n" for number in range(9))
    names = [f"plan b/{name}.py" for name in ("changed", "new", "renamed", "é")]
    changed, new, renamed, quoted = names
    old = {changed: "1\n", quoted: "2\n", "old.py": kept, "z.py": "3\n"}
    base = repository.commit(old | {"plan b/gone.py": "gone\n", "plan b/x.png": b"\0"})
    edits = dict.fromkeys([changed, new, quoted, "z.py"], "added\n") | {renamed: f"{kept}added\n"}
    removed = dict.fromkeys(["old.py", "plan b/gone.py"])
    head = repository.commit(edits | removed | {"plan b/x.png": b"\0\0"})
    found = passages(files_of(repository.git("diff", "-M", base, head).encode()))
    assert {own.path: own.line_of("added") for own in found} == dict.fromkeys(edits, 1) | {
        renamed: 10
    }


@pytest.mark.parametrize(
    ("quote", "line"), [("x = 1", 1), ("+ x  = 10", 2), ("x =", 2), ("invented()", 4), ("", 4)]
)
def test_a_quote_finds_its_line_or_else_the_last_added(quote, line):
    for diff in (DIFF, b"\xef\xbb\xbf" + DIFF.replace(b"\n", b"\r\n"), b"Subject: x\n\n" + DIFF):
        assert [own.line_of(quote) for own in passages(files_of(diff))] == [line]


def test_an_empty_diff_is_no_change():
    assert files_of(b"\n") == []


def test_removals_stand_on_a_line_that_is_left():
    def lines(path, patch):
        return [own.line_of("a") for own in passages([FileDiff(path, [], lines_of(patch))])]

    assert lines("a.py", b"@@ -1,2 +1,1 @@\n-a\n b\n") == [1]
    assert lines("a.py", b"@@ -7,2 +7,1 @@\n b\n-a\n\\ No newline at end of file\n") == [7]
    assert lines("a.py", b"@@ -1 +0,0 @@\n-a\n") == lines("uv.lock", b"@@ -0,0 +1 @@\n+a\n") == []


@pytest.mark.parametrize(
    ("diff", "message"),
    [
        (b"Hello", "no unified diff"),
        (b"diff --git a/a b/a " + DIFF.replace(b"\n", b"\r"), "no unified"),
        (DIFF[:-7], "cut short"),
        (DIFF.decode().encode("utf-16"), "UTF-8"),
    ],
)
def test_what_is_no_diff(diff, message):
    with pytest.raises(UserError, match=message):
        files_of(diff)


def test_posted_text_stays_text():
    words = "@team see #12\n\n![x](https://a.example/x) </p><img src=x> `a<b`" + "&" * 9000
    past = [Neighbour(Comment("", "", words, repository="acme/shop", pull_request=3), 1)] * 20
    findings = [
        ReviewComment("a.py", 1, "functional", past, "m", words),
        ReviewComment("a.py", 2, None, past),
    ]
    review = Review([*findings, findings[0]._replace(failure="malformed")], 3, False)
    one, other = payload(review, "mark")["comments"]
    for html in (own["body"].removesuffix("\n\n<!-- agentdebt -->") for own in (one, other)):
        assert not re.search(r"@\w|#\d|://|<img|\n", html)
        assert "<code>a&lt;b</code>" in html
        assert len(html) < 65_000
    assert "no usable answer for 1" in payload(review, "mark")["body"]
