"""A scripted model's chains, one whole and one unfinished, packaged and replicated."""

import io
import json
import zipfile

import pandas as pd
import pytest
import yaml
from archives import git, holders, members_of
from repositories import Repository
from studies import command, run, write_lines

ARCHIVE = "results/replication.zip"
CART, CHAIN = "shop/cart.py", "results/projects/p/chained/{}/{}.parquet"
# It marks the function that the issue names with the number of its marks so far.
AGENT = f"""
name=$(grep -Eo 'f[0-9]' "$PROMPT_FILE")
sed -i "/def $name/{{n;s/0/'mark $(grep -c mark {CART})'/}}" {CART}
echo "$name" >> notes.txt
echo Ask marked@example.invalid
"""


def cart(*values):
    return "\n\n".join(f"def f{n}():\n    return {value}\n" for n, value in enumerate(values, 1))


def write_project(folder):
    """People change f4 twice after each fix, so that no base or release has the first version."""
    clone, values, issues = Repository(folder / "clone"), [0, 0, 0, 0], []
    base = clone.commit({"shop/__init__.py": "", CART: cart(*values), "notes.txt": "Notes\n"})
    clone.git("tag", "1.0")
    for n in (1, 2, 3):
        values[n - 1] = n
        fix = {"base_commit": base, "fix_commit": clone.commit({CART: cart(*values)})}
        issues.append({"instance_id": f"t-{n}", "title": f"Mend f{n}", "body": "Wrong."} | fix)
        for values[3] in (10 * n, 100 * n):
            base = clone.commit({CART: cart(*values)})
        clone.git("tag", f"1.{n}")
    write_lines(folder / "issues.jsonl", issues)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """The ledger has lost the last step of the second repetition."""
    folder = tmp_path_factory.mktemp("chains")
    write_project(folder)
    model = {"agent": "command", "command": AGENT, "model": "scripted", "asks_model": False}
    settings = {
        "projects": {"p": {"repository": "clone", "issues": {"file": "issues.jsonl"}}},
        "models": {"m": model | {"chain": True, "repetitions": 2}},
        "analyzers": ["syntax"],
        "batches": {"above": 0},
    }
    (folder / "study.yaml").write_text(yaml.safe_dump(settings))
    run(folder, "study.yaml", patches := CHAIN.format("m~2", "patches"), CHAIN.format("m", "tasks"))
    key = pd.read_parquet(folder / patches)["key"].iloc[-1]
    (file,) = folder.glob(f"resources/ledger/attempts/*/{key}.zip")
    file.unlink()
    run(folder, "study.yaml", ARCHIVE, "--config", "pay=never")
    return folder


@pytest.fixture(scope="module")
def replicated(study, tmp_path_factory):
    """The replication's folder, and what the command said."""
    folder = tmp_path_factory.mktemp("elsewhere")
    done = command("agentdebt", folder, "replicate", study / ARCHIVE)
    assert done.returncode == 0, done.stdout
    return folder / "replication", done.stdout


def test_the_chains_are_recomputed_and_match(replicated):
    folder, said = replicated
    for name in ("releases", "tasks", "patches"):
        assert f"matches  projects/{{project}}/chained/{{model}}/{name}.parquet (2 of 2" in said
    for name in ("compounding", "compounding_tests", "chained_pairs", "rewrites"):
        assert f"matches  tables/{name}.csv" in said
    outcomes = {
        model: list(pd.read_parquet(folder / CHAIN.format(model, "tasks"))["outcome"])
        for model in ("m", "m~2")
    }
    assert outcomes == {"m": ["placed"] * 3, "m~2": ["placed", "placed", "not_attempted"]}
    tree = pd.read_parquet(folder / CHAIN.format("m", "releases"))["tree"].iloc[-1]
    shown = git(folder / "results/projects/p/store.git", "show", f"{tree}:{CART}")
    assert shown.decode() == cart("'mark 0'", "'mark 1'", "'mark 2'", 300)
    assert not (folder / "resources/ledger/attempts").exists()


def test_each_attempt_is_there_once_and_masked(study, tmp_path):
    members = members_of(study / ARCHIVE)
    attempts = members_of(io.BytesIO(members["attempts/p/chained/m.zip"]))
    assert {name.partition("/")[0] for name in attempts} == {"t-2", "t-3"}
    assert attempts["t-3/output.log"] == b"Ask [address]\n"
    assert b"+    return 'mark 2'" in attempts["t-3/patch.diff"]
    # In the pack, a secret in the model's code would pass for one that the project has committed.
    assert not holders({"p.pack": members["git/p.pack"]}, tmp_path, "'mark")


def test_an_attempt_from_another_start_ends_the_chain(replicated):
    folder, _ = replicated
    attempts = members_of(file := folder / "from-archive/attempts/p/chained/m.zip")
    summary = json.loads(attempts["t-3/attempt.json"]) | {"started_from": "f" * 40}
    with zipfile.ZipFile(file, "w") as forged:
        for name, content in (attempts | {"t-3/attempt.json": json.dumps(summary)}).items():
            forged.writestr(name, content)
    said = run(folder, "study.yaml", tasks := CHAIN.format("m", "tasks"), "--force")
    assert "comes to another tree at t-3" in said
    assert list(pd.read_parquet(folder / tasks)["outcome"]) == ["placed", "placed", "not_attempted"]
