"""The files that users type or save."""

import json
from datetime import date

import pytest
from studies import write_lines

from agentdebt.core.io.records import read_records
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.replay.issues.collect import write_issues
from agentdebt.replay.issues.file import read_issues
from agentdebt.replay.patches.recorded import by_issue, read_predictions
from agentdebt.replay.tables.stages import REPORTED
from agentdebt.study.load import load_study

STUDY = """projects:
  cli:
    repository: clone
    issues: {file: issues.jsonl}
"""
MODEL = "{agent: recorded, predictions: issues.jsonl}"
ROWS = [{"key": "7", "title": "Caf\xe9", "description": "a\u2028b"}, {"key": "CLI-1", "title": "T"}]
LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)


@pytest.fixture
def load(tmp_path):
    (tmp_path / "clone").mkdir()
    (tmp_path / "issues.jsonl").touch()

    def loaded(text):
        (tmp_path / "study.yaml").write_text(text)
        return load_study(tmp_path / "study.yaml")

    return loaded


def reported(file, repo=None):
    write_issues(read_issues(file, repo), file.name, file.with_name("reported.parquet"))
    return REPORTED.rows(file.with_name("reported.parquet"))


def test_defaults_and_paths_relative_to_the_file(load, tmp_path):
    study = load(STUDY)
    assert (study.cutoff, study.alpha, study.authors) == (date(2021, 1, 1), 0.05, ["human"])
    assert study.projects["cli"].repository == str(tmp_path / "clone")


def test_a_real_agent_is_not_added_to_the_demos_ledger_in_the_cache(load):
    agent = "ledger: resources/cache/ledger\nmodels:\n  m: {agent: command, command: x, model: m, "
    assert load(STUDY + agent + "asks_model: false}").live
    with pytest.raises(UserError, match="would be lost with the cache"):
        load(STUDY + agent + "endpoint: 'http://127.0.0.1:1/v1'}")


def test_overrides_from_the_command_line(load, tmp_path):
    load(STUDY)
    assert load_study(tmp_path / "study.yaml", {"cutoff": "null"}).cutoff is None
    with pytest.raises(UserError, match=r"^--config alhpa: unknown key"):
        load_study(tmp_path / "study.yaml", {"alhpa": 0.1})


def test_verify_is_read_as_people_type_it(load, tmp_path):
    typed = {
        "true": "suite",
        "On": "suite",
        "Suite": "suite",
        "TESTS": "tests",
        "compile": "compile",
    }
    typed |= dict.fromkeys(("false", "False", "no", "OFF"), False)
    assert {word: load(f"{STUDY}verify: {word}").verify for word in typed} == typed
    assert load_study(tmp_path / "study.yaml", {"verify": True}).verify == "suite"
    for word in ("test", "", "[suite]"):
        with pytest.raises(UserError, match=r"line 5 \(verify\): write `suite`, `tests`"):
            load(f"{STUDY}verify: {word}")


def test_names_stay_as_typed(load):
    study = load(f"{STUDY}cutoff:\nmodels:\n  3.10: &m {MODEL}\n  no: {{<<: *m}}\n")
    assert (study.authors, study.cutoff) == (["human", "3.10", "no"], None)


def test_the_first_of_several_merges_wins_and_a_key_of_ones_own_beats_both(load):
    study = load(STUDY + "batches: {<<: [{above: 1, scans: 2}, {above: 3, at_once: 4}], scans: 5}")
    assert (study.batches.above, study.batches.at_once, study.batches.scans) == (1, 4, 5)


def test_a_study_file_that_a_program_wrote_as_json(load):
    content = {"title": "\U0001f600", "field": {"repositories": {"7": "clone"}, "api": False}}
    study = load(json.dumps(content))
    assert (study.title, study.field.api) == ("\U0001f600", None)


@pytest.mark.parametrize(("keys", "size"), [("", 25), ("size: 9", 9), ("margin: 0.1", None)])
def test_a_calibration_has_the_published_size_unless_it_is_sized(load, keys, size):
    study = load(f"field: {{repositories: {{a: clone}}, calibration: {{{keys}}}}}")
    own = study.field.calibration
    assert own.size == type(own)(**own.model_dump(exclude_unset=True)).size == size


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        (STUDY + "alhpa: 0.1", ["line 5", "did you mean `alpha`"]),
        (STUDY.replace("repository", "Repositry"), ["line 3", "did you mean `repository`"]),
        (STUDY.replace(": clone", ": gone"), ["line 3", "gone does not exist", "clone the"]),
        (STUDY.replace("issues.jsonl", "x.jsonl"), ["line 4", "x.jsonl does not exist"]),
        (STUDY.replace("    repository: clone\n", ""), ["line 2", "repository", "required"]),
        (STUDY.replace("cli", "my/cli"), ["line 2", "only letters"]),
        (STUDY.replace("    issues", "\tissues"), ["line 4", "not valid YAML"]),
        (STUDY.replace("}", ", columns: {titel: x}}"), ["line 4", "did you mean `title`"]),
        (STUDY.replace("issues.jsonl", "'s3://b/x.csv'"), ["line 4", "only http and https"]),
        (STUDY + "alpha: 5", ["line 5", "less than 1"]),
        (STUDY + "alpha: 0.1\nalpha: 0.2", ["line 6", "twice"]),
        (STUDY + "cutoff: 01/02/2021", ["line 5", "like 2021-01-01"]),
        (STUDY + "cutoff: 0", ["line 5", "like 2021-01-01"]),
        (STUDY + "analyzers: [sintax]", ["line 5", "sintax", "'syntax', 'architecture'"]),
        (STUDY + f"models:\n  Human: {MODEL}", ["line 5", "reserved"]),
        (STUDY + f"models:\n  m: {MODEL}\n  M: {MODEL}", ["line 5", "letter case"]),
        ("", ["is empty", "`projects:`"]),
        ("# A comment alone\n", ["is empty"]),
        ("- projects", ["line 1", "`key: value` pairs"]),
        (STUDY + "sample: {issues: 2.000}", ["line 5", "may be 2 or 2000"]),
        (STUDY + "sample: {issues: 1e3}", ["line 5", "whole number in digits"]),
        (STUDY + "budget: {tokens: 50,000,000}", ["line 5", "a comma ends a value"]),
        (STUDY + "budget: {cost: 1,5}", ["line 5", "a comma ends a value"]),
        (STUDY + "alpha: 5%", ["line 5", "without a unit"]),
        (STUDY + "analyzers: pmd", ["line 5", "write a list"]),
        (STUDY + "sample: {issues: 1, seed: -1}", ["line 5", "sample.seed", "equal to 0"]),
        (STUDY + "audit: {size: 5, margin: 0.1}", ["line 5", "either `size`"]),
        (STUDY + "    roles: {test: [*Test.java]}", ["line 5", "quotes around a value"]),
        (STUDY + "    releases: {pattern: 'a{99999999999999}'}", ["line 5", "no regular exp"]),
        (STUDY + "title: {{name}}", ["line 5", "quotes around braces"]),
        (STUDY.replace("    issues", "\xa0" * 4 + "issues"), ["line 4", "no-break space"]),
        (STUDY + "cutoff: \u201c2020-01-01\u201d", ["line 5", "curly quote"]),
        (STUDY + "title: \x1b[32mA", ["line 5", "U+001B"]),
        (STUDY + "---\nalpha: 0.1", ["line 5", "single document"]),
        (STUDY + "title: &a [*a]", ["line 5", "alias"]),
        (STUDY + "ledger: ~nobody-here/a", ["line 5", "leads nowhere"]),
        (STUDY + "ledger: " + "a" * 300, ["line 5", "too long"]),
        (STUDY + "attempts: {<<: {sealed: no}, <<: {}}", ["line 5", "twice"]),
    ],
)
def test_a_bad_study_file_names_the_place_and_the_remedy(load, text, parts):
    with pytest.raises(UserError) as error:
        load(text)
    assert all(part in str(error.value) for part in ["study.yaml", *parts]), error.value


@pytest.mark.parametrize(
    "text",
    [
        LINES,
        "\ufeff" + LINES.replace("\n", "\r\n"),
        "\n" + LINES.replace("\n", "\n\n") + "{}",
        LINES.replace('"key"', '"Key "').replace('"title"', '"TITLE"'),
        LINES.replace('"7"', "7"),
        LINES.replace('"7"', '" #7"'),
        LINES + LINES,
        ("\ufeff" + LINES) * 2,
        json.dumps(ROWS),
        json.dumps(ROWS, indent=2),
        f'{{"7": {json.dumps(ROWS[0])},\n"CLI-1": {json.dumps(ROWS[1])}}}',
    ],
)
def test_spellings_of_an_issues_file(tmp_path, text):
    (tmp_path / "issues").write_bytes(text.encode())
    issues = reported(tmp_path / "issues")
    assert [(i["issue"], i["title"], i["description"], i["problem"]) for i in issues] == [
        ("7", "Caf\xe9", "a\u2028b", None),
        ("CLI-1", "T", None, None),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            LINES.encode() + b'{"key": "8", "title": "cut o',
            "line 3, column 23: this is not valid JSON",
        ),
        (LINES.encode() + b'{"title": "x"}', "line 3: this row names no issue"),
        (LINES.encode() + b"17", "line 3: a row must be a JSON object"),
        (LINES.encode("utf-16"), "save it as UTF-8"),
        (b'{"key": 1, "title": "t"},\n{"key": 2}', "line 1, column 25.*JSON Lines"),
        (b'{"key": 1, "title": "t"\n{"key": 2}', "line 2, column 1.*starts on line 1"),
        (b'[{"key": 1, "title": "t"}', "line 1, column 26.*expecting `,` or `]`"),
        (b'{"1": {"title": "a"}, "1": {"title": "b"}}', "`1` is there twice"),
        (b"key,title\n1.234,t", "line 2: the issue `1.234` looks like a number"),
        (b"key,title\n1.23E+11,t", "line 2: the issue .* looks like a number"),
        (b"key,title" + b",x" * 100_000, "over 100,000 cells"),
        (b'{"key": "A-1", "fields": {"summary": 1}}', "line 1: .* not as the tracker's API"),
        (b'{"key": 1, "body": {"content": 1}}', "line 1: .* not as the tracker's API"),
        (b"PAR1 and no more", "Parquet file is damaged or cut off"),
        (
            b'{"key": 1, "title": "t", "repo": "a/b"}\n{"key": 2, "repo": "c/d"}',
            "several repositories",
        ),
        (b"", "holds no issues"),
    ],
    ids=lambda value: value[:60] if isinstance(value, bytes) else "",
)
def test_an_unreadable_issues_file(tmp_path, content, message):
    (tmp_path / "issues").write_bytes(content)
    with pytest.raises(UserError, match=message):
        reported(tmp_path / "issues")


def test_swe_bench_rows_of_one_repository(tmp_path):
    row = {"problem_statement": "Title\r\nBody", "base_commit": "a", "patch": "p"}
    rows = [
        row | {"instance_id": "x-1", "repo": "Acme/X"},
        row | {"instance_id": "y-1", "repo": "a/y"},
    ]
    file = write_lines(tmp_path / "rows.jsonl", rows)
    (issue,) = reported(file, "acme/x")
    assert (issue["issue"], issue["title"], issue["description"]) == ("x-1", "Title", "Body")
    with pytest.raises(UserError, match="found: a/y, acme/x"):
        reported(file, "acme/z")


@pytest.mark.parametrize("expected", [(), ("project_name", "tag_name")])
def test_any_csv_has_fields_by_name(tmp_path, expected):
    (tmp_path / "releases.csv").write_text(
        "Releases, as of May\n\n;Project Name;TAG_NAME;sha\n0;a#b; v1 ;nan\n;;;\n1;a#b;v2;f00\n"
    )
    records = read_records(tmp_path / "releases.csv", expected)
    assert [(r.position, *map(r.word, ("project_name", "tag_name", "sha"))) for r in records] == [
        ("line 4", "a#b", "v1", None),
        ("line 6", "a#b", "v2", "f00"),
    ]


def test_predictions_keyed_by_instance(tmp_path):
    (tmp_path / "preds.json").write_text(
        '{"x-1": {"model_patch": "p"}, "x-2": {"model_patch": null}}'
    )
    rows = read_predictions(tmp_path / "preds.json")
    assert [(row["issue"], row["patch"]) for row in rows] == [("x-1", "p"), ("x-2", "")]


def test_a_bad_prediction_is_set_aside_rather_than_taken_as_empty(tmp_path, warnings):
    rows = [
        {"instance_id": "twice", "model_patch": "a"},
        {"instance_id": "TWICE", "model_patch": "b"},
        {"instance_id": "misspelt", "modelpatch": "a"},
        {"instance_id": "list", "model_patch": ["a"]},
        {"instance_id": "good", "model_patch": "a"},
    ]
    found = by_issue(read_predictions(write_lines(tmp_path / "p.jsonl", rows)), "any")
    assert [issue for issue, row in found.items() if not row["problem"]] == ["good"]
    assert "p.jsonl, line 2 gives another patch" in warnings()[0]
    with pytest.raises(UserError, match="no row has a `model_patch`"):
        read_predictions(write_lines(tmp_path / "p.jsonl", rows[2:3]))
