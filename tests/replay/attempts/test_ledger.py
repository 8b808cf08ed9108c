"""What the ledger knows an attempt by, and when a run would pay for one again."""

import hashlib
from concurrent.futures import ThreadPoolExecutor

import pytest
from attempting import in_turn, python_agent, shell
from memory import memory_below
from scripted_endpoint import say

from agentdebt.core.ledger.attempts import AttemptLedger
from agentdebt.core.runtime.stamps import value_hash
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.replay.attempts.plan import Plan
from agentdebt.replay.attempts.setup import Setup
from agentdebt.replay.attempts.snapshot import Snapshot, write_snapshots

SNAPSHOT = Snapshot(
    issue="A-1",
    tree="f00d",
    withheld=["AGENTS.md"],
    prompt_version="1",
    system_prompt="S",
    prompt="é",
)
MODEL = {"agent": "opencode", "model": "scripted", "endpoint": "http://127.0.0.1:9/v1"}


def key(name="m", model=None, snapshot=None, **rules):
    setup = Setup(live={name: MODEL | (model or {})}, attempts=rules, budget={}, ledger="ledger")
    return value_hash(setup.terms(name, SNAPSHOT.model_copy(update=snapshot)))


def test_the_key_of_the_default_terms_never_changes():
    """If this fails, users' ledgers no longer spare them from paying."""
    terms = (
        '{"agent": "opencode", "agent_version": "1.19.5", "base_tree": "f00d", "command": null, '
        '"limits.context": 128000, "limits.minutes": 30.0, "limits.output": 16000, '
        '"limits.requests": 100, "limits.tokens": 5000000, "model": "scripted", '
        '"prompt": "\\u00e9", "repetition": 1, "sealed": true, "system_prompt": "S", '
        '"temperature": 0.0, "tools": ["edit", "glob", "grep", "read"], "top_p": 1.0, '
        '"version": 1, "withheld": ["AGENTS.md"]}'
    )
    assert key() == hashlib.sha256(terms.encode()).hexdigest()


def test_the_key_holds_no_address_price_name_path_or_spelling():
    elsewhere = {"endpoint": "https://example.invalid/v1", "api_key_env": "OTHER"}
    assert key() == key(
        "renamed",
        elsewhere | {"prices": {"input": 1, "output": 2}, "repetitions": 3},
        {"issue": "B-2", "prompt_version": "2"},
        tools=["read", "glob", "grep", "edit", "read"],
        sampling={"temperature": "0", "top_p": 1},
        limits={"minutes": "30", "memory_gb": 8, "disk_gb": "4", "printed_mb": 100},
        patience={"retries": 0},
    )
    here, there = (shell("$A/run") | {"mounts": {"A": path}} for path in ("/here", "/there"))
    assert key(model=here) == key(model=there)


def test_each_term_changes_the_key():
    limits = {"requests": 9, "tokens": 9, "minutes": 9, "context": 99_999, "output": 9}
    limits |= {"memory_gb": 9, "disk_gb": 9, "printed_mb": 9}
    given = {"tree": "beef", "withheld": [], "system_prompt": "T", "prompt": "e"}
    models = [{"model": "other"}, shell("a"), shell("b"), shell("b") | {"version": "2"}]
    keys = [key(), key("m~2"), key(sealed=False), key(tools=["read"])]
    keys += [key(sampling={name: 0.5}) for name in ("temperature", "top_p")]
    keys += [key(limits={name: value}) for name, value in limits.items()]
    keys += [key(snapshot={name: value}) for name, value in given.items()]
    keys += [key(model=model) for model in models]
    assert len(set(keys)) == len(keys) == 22


OLD = {"command": "touch New.java"}
LIMIT = {"limits": {"minutes": 5}}


@pytest.mark.parametrize(
    ("project", "models", "snapshot", "rules", "changed"),
    [
        ("shop", {"m": OLD}, {}, {}, None),
        ("shop", {"m": OLD, "m~2": OLD, "new": {"command": "other"}}, {}, {}, None),
        ("shop", {"new": {"command": "other"}}, {}, LIMIT, None),
        ("shop", {"m": OLD}, {"issue": "SHOP-2", "prompt": "Another"}, {}, None),
        ("mall", {"m": OLD}, {"tree": "beef"}, {}, None),
        ("shop", {"m": OLD | {"asks_model": False, "endpoint": None}}, {}, LIMIT, None),
        ("shop", {"m": OLD}, {"tree": "beef" * 10}, {}, "`base_tree`"),
        ("shop", {"m": OLD | {"model": "next"}}, {}, {}, "`model` (from 'scripted' to 'next')"),
        ("mall", {"renamed": OLD}, {}, LIMIT, "`limits.minutes` (from 30.0 to 5.0)"),
    ],
)
def test_only_another_try_by_the_same_model_at_the_same_task_is_refused(
    bench, tmp_path, project, models, snapshot, rules, changed
):
    terms = bench.attempt(None, shell(OLD["command"]))["terms"]
    same = {name: terms[name] for name in ("withheld", "system_prompt", "prompt")}
    same |= {"issue": "SHOP-1", "tree": terms["base_tree"]}
    write_snapshots(tmp_path, [SNAPSHOT.model_copy(update=same | snapshot)])
    live = {name: MODEL | {"agent": "command"} | model for name, model in models.items()}
    plan = Plan(
        Setup(live=live, attempts=rules, budget={}, ledger=bench.folder), {project: tmp_path}
    )
    try:
        plan.refuse_to_pay_again()
        named = None
    except UserError as refusal:
        named = str(refusal).split("Changed: ")[1].split(". Undo")[0]
    assert named == changed


def test_two_runs_that_share_a_ledger_pay_once(bench):
    bench.repository.store = [bench.repository.store() for _ in range(2)].pop
    script = in_turn(say("sleep 1"), say("done"))
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: bench.attempt(script, python_agent()), range(2))
    assert first == second
    assert bench.spending.total().requests == 2


def test_a_damaged_entry_is_named_and_not_paid_for_again(bench):
    file = bench.ledger.file(bench.attempt(in_turn(say("done")), python_agent())["key"])
    file.write_bytes(file.read_bytes()[:-30])
    with pytest.raises(UserError, match=f"{file} is missing or damaged"):
        bench.attempt(in_turn(say("done")), python_agent())
    assert bench.endpoint.requests == []


def test_a_patch_of_any_size_is_kept_and_never_held_in_memory(tmp_path):
    ledger, megabyte = AttemptLedger(tmp_path), bytes(10**6)
    with memory_below(10):
        with ledger.claim("ab") as folder:
            for name in ("transcript.jsonl", "output.log"):
                (folder / name).touch()
            ledger.add("ab", {}, [megabyte] * 60)
        ledger.copy_out("ab", tmp_path, {})
        assert len(ledger.read("ab", "patch.diff", most=2 * 10**6)) > 2 * 10**6
    assert (tmp_path / "patch.diff").stat().st_size == 60 * 10**6
