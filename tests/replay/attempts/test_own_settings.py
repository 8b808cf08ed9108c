"""A model's own `api`, `sampling` and `extra_body`: what is sent, and the ledger's key."""

from itertools import combinations

import pytest
from attempting import in_turn, python_agent
from scripted_endpoint import say

from agentdebt.archive.study_files import as_yaml, published, read_archived
from agentdebt.core.ledger.attempts import OUTPUT, TRANSCRIPT, AttemptLedger
from agentdebt.core.llm.reply import TokenUsage
from agentdebt.core.runtime.stamps import value_hash
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.replay.attempts.estimate import TypicalAttempt, estimate, typical_attempts
from agentdebt.replay.attempts.plan import PlannedAttempt
from agentdebt.replay.attempts.progress import progress_by_model
from agentdebt.replay.attempts.setup import Setup
from agentdebt.replay.attempts.snapshot import Snapshot
from agentdebt.study.load import load_study
from agentdebt.study.protocol.settings import settings

DONE = in_turn(say("done"))
STUDY = "projects: {p: {repository: clone, issues: {file: issues.csv}}}\n"
MODEL = "agent: command, command: run, model: scripted, endpoint: 'http://127.0.0.1:9/v1'"
SNAPSHOT = Snapshot(
    issue="1", tree="t", withheld=[], prompt_version="1", system_prompt="s", prompt="p"
)
RELEASED = "bc1b73e189bda2c07c4b29d426b738f9deef5abb5402f47c64e3bfe1e1a6d0c2"  # by version 0.1.0
VARIANTS = (
    *("", "api: responses", "api: messages", "extra_body: {top_k: 20}", "extra_body: {top_k: 40}"),
    *("sampling: {temperature: 1}", "sampling: {temperature: null}", "sampling: {top_p: null}"),
)


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Read a study as it is typed. Each keyword is a model, with the keys that it adds."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "clone").mkdir()
    (tmp_path / "issues.csv").touch()

    def load_with(rest="", **models):
        lines = "".join(f"  {name}: {{{MODEL}, {keys}}}\n" for name, keys in models.items())
        (tmp_path / "study.yaml").write_text(f"{STUDY}{rest}\nmodels:\n{lines}")
        return load_study(tmp_path / "study.yaml")

    return load_with


def terms(study):
    """By model, as a job works them out, which gets the setup as JSON."""
    setup = Setup.model_validate_json(Setup.of(study).model_dump_json()).identified(remember=True)
    return {name: setup.terms(name, SNAPSHOT) for name in setup.live}


def test_a_models_sampling_overrides_the_studys_and_null_sends_no_field(bench):
    own = {"sampling": {"top_p": None}, "extra_body": {"provider": {"only": ["a"]}, "top_k": 20}}
    result = bench.attempt(DONE, python_agent() | own, sampling={"temperature": 0.5})
    (request,) = bench.endpoint.requests
    assert "top_p" not in request
    assert request.items() >= ({"temperature": 0.5} | own["extra_body"]).items()
    assert result["terms"].items() >= own.items()


def test_the_studys_null_sends_no_field_unless_a_model_gives_one(load):
    study = load("attempts: {sampling: {top_p: null}}", a="", b="sampling: {top_p: 0.9}")
    fields = [model.request_fields(study.attempts) for model in study.live.values()]
    usual = {"temperature": 0, "max_tokens": 16_000}
    assert fields == [usual, usual | {"top_p": 0.9}]


def test_a_plan_prices_the_tokens_that_are_written_to_the_cache(load):
    prices = {"input": 1, "cached_input": 0, "cache_write": 1000, "output": 0}
    study = load(m=f"prices: {prices}")
    counts = {"input_tokens": 3000, "cached_tokens": 0, "cache_write_tokens": 1000}
    rest = {"output_tokens": 9, "estimated": False, "outcome": "finished", "cost": 0, "seconds": 1}
    ledger, keys = AttemptLedger(study.ledger), [value_hash({"n": n}) for n in range(6)]
    for key in keys[:5]:
        with ledger.claim(key) as folder:
            for name in (OUTPUT, TRANSCRIPT):
                (folder / name).touch()
            ledger.add(key, counts | rest, b"")
    setup = Setup.of(study)
    planned = [PlannedAttempt("p", key, "m", key, key in ledger) for key in keys]
    progress = progress_by_model(setup, planned)
    typical = typical_attempts(setup, progress, TypicalAttempt(TokenUsage(), 0, 0))
    assert estimate(progress["m"], typical["m"], setup.live["m"]).cost == pytest.approx(1.002)


def test_extra_fields_have_the_types_that_they_were_typed_with(load):
    typed = "{a: 20, b: '20', c: [false, True, 'no'], d: {e: 0.5, f: null, g: 10_000}, h: 1e-3}"
    study = load(m=f"extra_body: {typed}")
    expected = {"a": 20, "b": "20", "c": [False, True, "no"]}
    expected |= {"d": {"e": 0.5, "f": None, "g": 10_000}, "h": 0.001}
    assert repr(terms(study)["m"]["extra_body"]) == repr(expected)
    with pytest.raises(UserError, match=r"line 4 .*no form in JSON"):
        load(m="extra_body: {a: 1e999}")
    with pytest.raises(UserError, match=r"line 4 .*`no` may be a switch or text"):
        load(m="extra_body: {chat_template_kwargs: {enable_thinking: no}}")


@pytest.mark.parametrize("defaults", ["", "api: chat, sampling: {}, extra_body: {}"])
def test_without_the_new_keys_an_attempt_has_the_first_releases_key(load, defaults):
    study = load("attempts: {toolchain: false}", m=defaults)
    assert value_hash(terms(study)["m"]) == RELEASED
    assert settings(study) == settings(load(m=""))
    new = ("api", "extra_body", "toolchain", "m.sampling")
    assert not [key for key in settings(study) if any(word in key for word in new)]


def test_models_that_differ_only_in_these_keys_never_share_attempts(load):
    models = {f"m{number}": keys for number, keys in enumerate(VARIANTS)}
    together = terms(load(**models))
    assert all(value_hash(a) != value_hash(b) for a, b in combinations(together.values(), 2))
    # Each keeps its own when it is alone, even under a name that another had.
    for name, keys in models.items():
        assert terms(load(m0=keys))["m0"] == together[name]


def test_each_of_these_keys_is_a_deviation_and_is_published(load, tmp_path):
    studies = [load(m=keys) for keys in VARIANTS] + [load("attempts: {toolchain: true}", m="")]
    assert len({value_hash(terms(study)["m"]) for study in studies}) == len(studies)
    assert len({value_hash(settings(study)) for study in studies}) == len(studies)
    for study in studies:
        (tmp_path / "study.yaml").write_text(as_yaml(published(study)))
        archived = read_archived(tmp_path)
        assert archived.live["m"].own_terms == study.live["m"].own_terms
        assert archived.attempts.toolchain == study.attempts.toolchain
