"""The smells and the maintainability of added lines. Every secret here is made up."""

import pytest
from smell_examples import EXAMPLES, MENTIONS

from agentdebt.code.diffs.lines import AddedLines, Sighting, hunks_of, whole_file
from agentdebt.code.diffs.smell_kinds import SMELLS
from agentdebt.core.git.diffs import LineEdit

EVERY = pytest.mark.parametrize(
    ("suffix", "kind"), [(suffix, kind) for suffix in EXAMPLES for kind in SMELLS]
)


def measured(suffix, content, *added):
    """Of the lines with these numbers; by default of all."""
    content = content if isinstance(content, bytes) else content.encode()
    numbers = added or range(1, len(content.splitlines()) + 1)
    lines = AddedLines()
    lines.add(
        whole_file(f"a.{suffix}", content, [LineEdit(range(0), range(n, n + 1)) for n in numbers])
    )
    return lines


def from_patch(path, patch):
    lines = AddedLines()
    for passage in hunks_of(path, patch):
        lines.add(passage)
    return lines


def kinds(suffix, code):
    return [smell.kind for smell in measured(suffix, code).smells]


@EVERY
def test_each_smell_is_found_once(suffix, kind):
    examples, _ = EXAMPLES[suffix][kind]
    assert [code for code in examples if kinds(suffix, code) != [kind]] == []


@EVERY
def test_what_only_resembles_a_smell_is_none(suffix, kind):
    _, examples = EXAMPLES[suffix][kind]
    assert [code for code in examples if kinds(suffix, code)] == []


@EVERY
def test_a_comment_or_a_string_that_mentions_a_smell_has_none(suffix, kind):
    examples = [c for c in EXAMPLES[suffix][kind][0] if "\n" not in c and "`" not in c]
    mentions = [form.format(code) for form in MENTIONS[suffix] for code in examples]
    assert mentions
    assert [code for code in mentions if kinds(suffix, code)] == []


@pytest.mark.parametrize(
    ("suffix", "code"),
    [
        ("py", 'x = "#"; eval(a)'),
        ("py", r'x = "\\"; eval(a); y = ""'),
        ("py", "x = 1  # it's\neval(a)  # that's"),
        ("py", "x = a // b; eval(a)"),
        ("js", 'get("http://a"); eval(a);'),
        ("js", "x = /[\"'`]/g; eval(a);"),
        ("js", "x = [/`/]; eval(a);"),
        ("js", "x = a / b; eval(a); y = c / d;"),
        ("js", "x = `a${b ? `c` : `${d}`}`; eval(a);"),
        ("jsx", "x = <p>It's at http://a {eval(a)}</p>;"),
        ("ts", "interface A { eval(a: string): void }\nconst b: number = eval(a);"),
        ("java", "char c = '\"'; engine.eval(a); c = '\"';"),
        ("java", 'String s = "/*"; engine.eval(a); // */'),
    ],
)
def test_code_after_something_like_a_comment_or_a_quote_is_code(suffix, code):
    assert kinds(suffix, code) == ["code_injection"]


def test_a_typed_secret():
    assert kinds("ts", 'const apiKey: string = "q8Zr41vK";') == ["hardcoded_secret"]
    assert kinds("ts", "interface Login { password: string }") == []


def test_only_added_lines_count_and_each_once_for_a_kind():
    code = "eval(a)\nx = 1\neval(b) + eval(c) + os.system(d)\n"
    assert measured("py", code, 2).smells == []
    added = measured("py", code, 3)
    assert added.smells == [Sighting(k, "a.py", 3) for k in ("code_injection", "command_injection")]
    assert added.values()["security_smells"] == 2


def test_a_smell_over_several_lines_is_on_the_first_that_was_added():
    code = 'run(1);\nstatement.execute("SELECT * FROM t "\n    + "WHERE id = " + key);\n'
    assert measured("java", code, 3).smells == [Sighting("sql_injection", "a.java", 3)]
    assert measured("java", code, 1).smells == []


@pytest.mark.parametrize("start", ["db.query(`", "cell.innerHTML = `"])
def test_a_long_literal_stays_one_when_only_its_start_is_added(start):
    assert measured("js", start + "\ntext" * 20 + "`);", 1).smells == []


WORKED = f'''\
def total(rows):
    """Adds up.

            TODO: for each row, if any.
    """
    # FIXME
    for case in rows:  # HACK, or XXX
        if case and "TODO if" not in case:
\t\t\tyield {"1" * 112}

'''


def test_the_maintainability_of_a_worked_example():
    """Three lines have a marker in a comment, and one has 121 characters, its tabs as one each."""
    assert measured("py", WORKED).values() == dict.fromkeys(SMELLS, 0) | {
        "security_smells": 0,
        "added_source_lines": 10,
        "debt_markers": 100 * (3 + 1) / 10,
        "comment_share": 4 / 10,
        "branch_density": 2 / 10,
        "indentation": 3,
    }
    assert measured("py", WORKED.replace("11\n", "1\n")).values()["debt_markers"] == 30


@pytest.mark.parametrize(
    ("suffix", "code", "branches"),
    [
        ("py", "while a:\n  if b: c\n  elif d: e\ntry: f\nexcept G: catch(case)", 4),
        ("py", "match a:\n  case [1, 2]: b\n  case _:\n    case = c[1:]", 2),
        ("js", "for (;;) try { if (a) b.catch(c); else if (d) iffy(); } catch {}", 4),
        ("java", "switch (a) { case 1: case 2: while (b) except(elif); }", 3),
    ],
)
def test_a_branch_is_a_keyword_of_its_language(suffix, code, branches):
    assert measured(suffix, code).branches == branches


def test_a_comment_line_holds_nothing_else():
    code = '/* a */ /* b */\nint a; // c\n/** d\n */ int b;\nString c = "// e";'
    assert measured("java", code).values()["comment_share"] == 2 / 5
    assert measured("py", 'a = """\nb\n"""').comments == 0


def test_without_lines_or_without_code_there_is_no_share_or_no_depth():
    counts = dict.fromkeys([*SMELLS, "security_smells", "added_source_lines"], 0)
    assert measured("md", "eval(a)").values() == counts
    assert "indentation" not in measured("py", "    # Words.\n\n").values()
    assert measured("py", "a = 1").values()["indentation"] == 0


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "latin-1"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_encodings_and_line_ends_change_nothing(encoding, line_end):
    code = f'# {"é" * 118}\nname = "café"\npassword = "q8Zr41vK"\n'
    added = measured("py", code.replace("\n", line_end).encode(encoding))
    assert (added.lines, added.comments, added.long) == (3, 1, 0)
    assert added.smells == [Sighting("hardcoded_secret", "a.py", 3)]


@pytest.mark.parametrize(("suffix", "opening"), [("js", "`"), ("py", '"""'), ("java", "/*")])
def test_a_file_may_end_within_a_string_or_a_comment(suffix, opening):
    added = from_patch(f"a.{suffix}", f"@@ -0,0 +1,3 @@\n+a = {opening}\n+eval(a)\n+")
    assert (added.lines, added.smells) == (3, [])


FILLER = "".join(f"value{number} = {number};\n" for number in range(9))
WORDS = "".join(f" * line {number}\n" for number in range(9))
# In a file's new version, `+` starts the added lines.
CHANGES = {
    "a.py": f'+\ufeff"""If."""\n{FILLER}def f():\n    """Words.\n{WORDS}+    Never eval(a), TODO.\n'
    f'    """\n+    if a:\n+        eval(a)\n{FILLER}    return """\n+{FILLER}"""\n'
    f"{FILLER}+os.system(a)",
    "a.java": f"{FILLER}/**\n{WORDS}+ * Never engine.eval(a), TODO.\n{WORDS} */\n{FILLER}"
    "+\tif (a) engine.eval(a);\n",
    "a.ts": f"/*\n{FILLER}+never eval(a)\n*/\n+eval(a);\n{FILLER}+++count;\n",
}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("path", CHANGES)
def test_gits_hunks_give_what_the_whole_file_does(repository, path, line_end):
    marked = CHANGES[path].replace("\n", line_end).splitlines(keepends=True)
    repository.commit({path: "".join(line for line in marked if line[0] != "+")})
    after = "".join(line.removeprefix("+") for line in marked)
    repository.commit({path: after})
    patch = repository.git("diff", "HEAD~", "HEAD")
    added = [number for number, line in enumerate(marked, 1) if line[0] == "+"]
    whole = measured(path[2:], after, *added)
    assert "code_injection" in {smell.kind for smell in whole.smells}
    assert whole.comments
    assert from_patch(path, patch[patch.index("@@") :]) == whole


def test_removed_lines_are_neither_measured_nor_numbered():
    patch = "@@ -7,2 +9,2 @@ def f():\n a = 1\n-eval(a)\n\\ No newline at end of file\n+exec(a)"
    added = from_patch("a.py", patch)
    assert (added.lines, added.smells) == (1, [Sighting("code_injection", "a.py", 10)])
