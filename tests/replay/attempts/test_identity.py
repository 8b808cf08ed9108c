"""One agent never gets another's attempts, and a renamed or moved one keeps its own."""

import os
import shutil

import pandas as pd
import pytest
from attempting import in_turn, python_agent, shell
from scripted_endpoint import refuse, say, serve
from scripted_studies import ASK, MAIN, agentdebt, write_project, write_study
from studies import run

from agentdebt.core.ledger.attempts import OUTPUT, TRANSCRIPT, AttemptLedger
from agentdebt.core.runtime.stamps import value_hash
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.replay.attempts import contents
from agentdebt.replay.attempts.plan import Plan
from agentdebt.replay.attempts.setup import Setup
from agentdebt.replay.attempts.snapshot import Snapshot, write_snapshots

SNAPSHOT = Snapshot(
    issue="A-1", tree="f00d", withheld=[], prompt_version="1", system_prompt="S", prompt="P"
)
HERE, THERE = "http://here.invalid/v1", "http://there.invalid/v1"


def mounted(folder="one", endpoint=HERE, **more):
    return (
        shell("$A/run")
        | {"model": "scripted", "endpoint": endpoint, "mounts": {"A": folder}}
        | more
    )


def served(flags="--weights one", **more):
    return {"agent": "opencode", "model": "scripted", "serve": {"flags": flags, **more}}


def hosted(endpoint=HERE):
    return {"agent": "opencode", "model": "scripted", "endpoint": endpoint}


def setup_of(**models):
    return Setup(live=models, attempts={}, budget={}, ledger="ledger")


def runs(**models):
    """Plan as a run does, and enter an attempt for each model that has none. Return who paid."""
    setup = setup_of(**models).identified(remember=True)
    plan, ledger = (
        Plan(setup, {"p": setup.ledger.with_name("snapshots")}),
        AttemptLedger(setup.ledger),
    )
    plan.refuse_to_pay_again()
    assert len({planned.key for planned in plan.attempts}) == len(models)
    for planned in (planned for planned in plan.attempts if not planned.finished):
        with ledger.claim(planned.key) as folder:
            for name in (TRANSCRIPT, OUTPUT):
                (folder / name).touch()
            terms = setup.terms(planned.model, SNAPSHOT)
            ledger.add(planned.key, planned._asdict() | {"terms": terms}, [])
    return [planned.model for planned in plan.attempts if not planned.finished]


def asks(about, **models):
    for _ in range(2):  # Asking must not count as an answer.
        with pytest.raises(UserError, match=f"(?s)it is in doubt.*{about}.*agentdebt identify"):
            runs(**models)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("one", "two"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "run").write_text(name)
        (tmp_path / name / "model.safetensors").write_text(name * 1_000_000)
    (tmp_path / "snapshots").mkdir()
    write_snapshots(tmp_path / "snapshots", [SNAPSHOT])
    return tmp_path


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (mounted(), {"b": mounted()}),
        (mounted(), {"a": mounted(endpoint=THERE, api_key_env="KEY", failure_statuses=[1])}),
        (mounted(), {"a": mounted("copy")}),
        (hosted(), {"b": hosted()}),
        (hosted(), {"a": served()}),
        (served(), {"a": hosted()}),
        (served(), {"b": served(" --weights\n  one", gpus=8, at_once=2)}),
    ],
)
def test_renaming_alone_or_moving_alone_is_free(folder, before, after):
    assert runs(a=before) == ["a"]
    shutil.copytree("one", "copy", copy_function=shutil.copyfile)
    (folder / "copy/__pycache__").mkdir()
    (folder / "copy/__pycache__/run.pyc").touch()
    assert runs(**after) == []


def test_so_is_one_after_the_other(folder):
    assert [runs(a=hosted()), runs(b=hosted()), runs(b=hosted(THERE))] == [["a"], [], []]


@pytest.mark.parametrize(
    ("before", "name", "after", "about"),
    [
        (mounted(), "b", mounted("two", THERE), "`mounts`, and in both the name and the endpoint"),
        (mounted(), "a", mounted("two"), "`mounts`"),
        (mounted(), "a", mounted(mounts={"B": "one"}), "`mounts`"),
        (hosted(), "b", hosted(THERE), "both the name and the endpoint"),
        (served(), "a", served("--weights two"), "`serve.flags`"),
        (served(), "a", served(command="other-server"), "`serve.command`"),
    ],
)
@pytest.mark.parametrize("answer", ["same", "new"])
def test_any_more_is_asked_about_once(folder, before, name, after, about, answer):
    runs(a=before)
    asks(about, **{name: after})
    for paid in ([name] if answer == "new" else [], []):
        setup_of(**{name: after}).answer(name, answer)
        assert runs(**{name: after}) == paid
    assert runs(a=before) == []


@pytest.mark.parametrize(
    ("model", "file"), [(mounted(), "run"), (served("--model='one'"), "model.safetensors")]
)
def test_an_edit_is_noticed_whatever_its_size_and_date(folder, monkeypatch, model, file):
    monkeypatch.setattr(contents, "_SETTLED", -1)  # So the hash is kept.
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder / "cache"))
    runs(a=model)
    before = (edited := folder / "one" / file).stat()
    edited.write_bytes((folder / "two" / file).read_bytes())
    os.utime(edited, ns=(before.st_atime_ns, before.st_mtime_ns))
    asks("the files", a=model)


def test_so_is_another_script_or_variable_of_the_server(folder, monkeypatch):
    model = served('--revision "${REVISION}" --log $SLURM_JOB_ID', command="sh ./serve.sh")
    (folder / "serve.sh").write_text("serve one")
    monkeypatch.setenv("REVISION", "1")
    runs(a=model)
    monkeypatch.setenv("SLURM_JOB_ID", "7")
    assert runs(a=model) == []
    monkeypatch.setenv("REVISION", "2")
    asks("files or variables", a=model)
    monkeypatch.setenv("REVISION", "1")
    (folder / "serve.sh").write_text("serve two")
    asks("files or variables", a=model)


@pytest.mark.parametrize(
    ("model", "edited"),
    [
        (served("""--lora-modules '{"name":"x","path":"one"}'"""), "one/model.safetensors"),
        (served("", command="./start-server"), "start-server"),
        (served("", command="./start-server"), "one/model.safetensors"),
        (served("--config server.yaml"), "one/model.safetensors"),
        (served(), "one/chat_template.jinja"),
    ],
)
def test_and_what_a_server_loads_by_a_detour(folder, model, edited):
    (folder / "start-server").write_text("#!/bin/sh\nserve ./one\n")
    (folder / "server.yaml").write_text("model: one\n")
    runs(a=model)
    with (folder / edited).open("a") as file:
        file.write("# edited")
    asks("the files", a=model)


def test_a_name_that_is_handed_on_to_another_model(folder):
    runs(a=hosted())
    asks("renamed or moved", a=served(), old=hosted())
    setup_of(a=served(), old=hosted()).answer("a", "new")
    assert runs(a=served(), old=hosted()) == ["a"]


def test_weights_that_are_deleted_after_the_study_raise_no_question(folder):
    runs(a=served())
    shutil.rmtree("one")
    assert runs(a=served()) == []


def test_other_flags_do_not_slip_in_by_way_of_an_endpoint(folder):
    assert [runs(a=served()), runs(a=hosted())] == [["a"], []]
    asks("`serve.flags`", a=served("--weights two"))


def test_before_anything_is_paid_for_nothing_is_asked_and_no_number_is_shared(folder):
    planned = setup_of(a=mounted()).identified(remember=True)
    assert runs(a=mounted("two")) == ["a"]
    assert value_hash(planned.terms("a", SNAPSHOT)) not in AttemptLedger(planned.ledger)


@pytest.mark.parametrize(("a", "b"), [(mounted(), mounted("two")), (served(), served("two"))])
def test_two_models_of_a_study_may_differ_in_their_files_or_flags_alone(folder, a, b):
    assert [runs(a=a), runs(b=b, a=a), runs(b=b), runs(c=b, d=a)] == [["a"], ["b"], [], []]


def test_among_several_agents_the_answer_is_a_number_and_can_be_corrected(folder):
    runs(a=served("1"), b=served("2"))
    asks("Agent 1 .* `a`.*Agent 2 .* `b`", a=served("3"))
    setup = setup_of(a=served("3"))
    for unclear in ("same", "3", "yes"):
        with pytest.raises(UserError, match="answer `new`, or with one of these numbers"):
            setup.answer("a", unclear)
    for answer, number in (("new", 3), ("2", 2), ("1", 1)):
        setup.answer("a", answer)
        assert setup.identified().numbers == {"a": number}


def test_the_replies_of_an_unfinished_attempt_go_to_no_other_agent(bench, folder):
    model = python_agent() | {"model": "scripted"}
    setup_of(m=model | {"endpoint": HERE}).identified(remember=True)
    with pytest.raises(UserError, match="401"):
        bench.attempt(in_turn(say("true"), refuse(401, "No")), python_agent())
    with pytest.raises(UserError, match="Agent 1 began 1 attempts as `m`"):
        runs(n=model | {"endpoint": THERE})


def test_an_agent_that_is_edited_during_an_attempt_gets_no_result(bench, folder):
    def edit_it(request):
        (folder / "one/run").write_text("edited")
        return say("done")

    agent = python_agent()
    with pytest.raises(UserError, match="the files in `mounts` have changed during the run"):
        bench.attempt(edit_it, agent | {"mounts": agent["mounts"] | {"A": folder / "one"}})
    assert not list(bench.ledger)


def test_a_replaced_agent_through_the_real_commands(repository, tmp_path):
    write_project(repository, ["MEND it"])
    for name in ("A", "B"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "run").write_text(f"{ASK}echo 'class New{name} {{}}' > {MAIN}/New.java")

    def study(name, folder, endpoint):
        model = mounted(folder, endpoint.address, command='sh "$A/run"')
        return write_study(tmp_path, {name: model})

    def classes(name):
        run(tmp_path, "study.yaml", target := f"results/projects/p/entities/{name}.parquet")
        return list(pd.read_parquet(tmp_path / target).query("level == 'class'")["entity"])

    with serve(lambda _: say("Hello")) as first, serve(lambda _: say("Hello")) as second:
        study("old", "A", first)
        assert classes("old") == ["NewA"]
        study("new", "B", second)
        for command in ("run", "plan", "export"):
            said = agentdebt(tmp_path, command, "study.yaml", status=1)
            assert "agentdebt identify STUDY.yaml new same # it is agent 1" in said
        assert second.requests == []
        agentdebt(tmp_path, "identify", "study.yaml", "new", "same")
        assert (classes("new"), second.requests) == (["NewA"], [])
        agentdebt(tmp_path, "identify", "study.yaml", "new", "new")
        assert classes("new") == ["NewB"]
    assert (len(first.requests), len(second.requests)) == (1, 1)
