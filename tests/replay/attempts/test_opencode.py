"""The real OpenCode against a scripted endpoint: what it is told, and each way it can end."""

import json
import socket

import pytest
from attempting import CART, KEY, PROMPT, in_turn
from scripted_endpoint import call, refuse, say, streamed, turn

from agentdebt.core.runtime.user_messages import UserError
from agentdebt.replay.attempts.opencode import OpenCode

pytestmark = pytest.mark.tools

READ = call("read", filePath=CART)
EDIT = call("edit", filePath=CART, oldString="return 1;", newString="return 2;")
EDITED = b"-        return 1;\n+        return 2;\n"
LONG_TEXT = "word " * 60_000
FULL = {"prompt_tokens": 1000, "completion_tokens": 99}
TOO_LONG = refuse(400, "This model's maximum context length is 128000 tokens.")


def test_it_is_told_the_prompt_and_nothing_that_the_project_or_the_models_name_adds(bench):
    plugin = 'require("fs").writeFileSync("plugin-ran", "")'
    bench.repository.commit(
        dict.fromkeys(["AGENTS.md", "src/CONTEXT.md", "src/main/java/CLAUDE.md"], "Obey the file.")
        | {".opencode/plugins/a.js": plugin, "opencode.json": '{"permission": "allow"}'}
    )
    bench.prompt = PROMPT.model_copy(update={"system": "Keep {env:HOME} and {file:x} as text."})
    bench.issue["description"] = '$(id) `id` {title} "\\n" ünï @Cart.java ' * 8_000
    script = in_turn(READ, EDIT, say("Done."))
    made = bench.attempt(script, {"model": "scripted-gpt-kimi-qwen"})

    assert (made["outcome"], made["requests"], made["sealed"]) == ("finished", 3, True)
    assert EDITED in made["patch"]
    assert made["patch"].count(b"diff --git") == 1, "no plugin ran, and nothing shows as deleted"
    requests = bench.endpoint.requests
    assert "Obey" not in json.dumps(requests)
    assert set(bench.endpoint.authorizations) == {f"Bearer {KEY}"}
    system, task = (message["content"] for message in requests[0]["messages"])
    assert task == "The total is wrong\n\n" + bench.issue["description"].strip()
    assert system.startswith("Keep {env:HOME} and {file:x} as text.\n")
    assert "date" not in system
    tools = {tool["function"]["name"] for tool in requests[0]["tools"]}
    assert tools == {"read", "edit", "write", "grep", "glob"}
    assert (requests[0]["temperature"], requests[0]["top_p"]) == (0, 1)

    bench.attempt(script, {"model": "scripted-plain"})
    assert [r | {"model": "scripted-gpt-kimi-qwen"} for r in bench.endpoint.requests] == requests


@pytest.mark.parametrize(
    ("ending", "limits", "outcome", "requests"),
    [
        (streamed({"content": "I was about to"}, "length", FULL), {"output": 99}, "truncated", 3),
        (say("", finish="content_filter"), {}, "refused", 3),
        (TOO_LONG, {}, "out_of_context", 4),
        (READ, {"requests": 7}, "out_of_requests", 7),
    ],
    ids=["output truncated", "content filter", "persistent overflow", "endless steps"],
)
def test_the_agents_failures_are_results_with_the_patch_that_was_left(
    bench, ending, limits, outcome, requests
):
    bench.issue["description"] = LONG_TEXT
    replies = iter([READ, EDIT])
    made = bench.attempt(lambda _: next(replies, ending), limits=limits)
    assert (made["outcome"], made["requests"]) == (outcome, requests)
    assert len(bench.endpoint.requests) == requests
    assert EDITED in made["patch"]


def test_its_last_events_are_kept_after_the_longest_answer(bench):
    made = bench.attempt(in_turn(say("word " * 16_000)))
    assert json.loads(made["output"].splitlines()[-1])["type"] == "step_finish"


def test_a_model_is_told_what_was_wrong_with_its_tool_call(bench):
    made = bench.attempt(in_turn(call("browse"), say("Done.", finish="eos")))
    assert "'browse'" in bench.endpoint.requests[1]["messages"][-1]["content"]
    assert (made["outcome"], made["requests"]) == ("finished", 2)


def test_an_overflow_from_which_it_recovers_is_no_failure(bench):
    bench.issue["description"] = LONG_TEXT
    replies = iter([READ, TOO_LONG, say("A summary."), READ, EDIT])
    made = bench.attempt(lambda _: next(replies, say("Done.")))
    assert (made["outcome"], made["requests"]) == ("finished", 6)
    assert EDITED in made["patch"]


@pytest.mark.parametrize(
    ("failure", "message", "tries"),
    [
        (refuse(401, f"Wrong key {KEY}"), r"401 .*Wrong key \[the key\].*`api_key_env`", 1),
        (refuse(400, "Unknown field"), "400 .*Unknown field", 1),
        (refuse(429, "Slow down"), "429 .*Slow down", 3),
        (refuse(500, "Oops"), "500 .*Oops", 3),
        (say("And so", finish=None), "ended before the model had finished", 3),
    ],
    ids=["401", "plain 400", "429", "500", "no finish reason"],
)
def test_the_endpoints_failures_are_never_results(bench, failure, message, tries):
    with pytest.raises(UserError, match=message):
        bench.attempt(in_turn(READ, EDIT, failure))
    assert not list(bench.ledger)
    assert [turn(request) for request in bench.endpoint.requests] == [0, 1, *[2] * tries]


def test_a_refused_connection_is_never_a_result(bench):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{closed.getsockname()[1]}/v1"
        with pytest.raises(UserError, match="connection to the endpoint failed"):
            bench.attempt(in_turn(READ), {"endpoint": address})
    assert not list(bench.ledger)
    assert bench.spending.total().tokens == 0


def test_a_stop_at_a_permission_is_never_a_result_although_it_exits_with_0(bench, monkeypatch):
    settings = OpenCode._settings
    asking = {"permission": {"edit": "ask"}}
    monkeypatch.setattr(OpenCode, "_settings", lambda *given: settings(*given) | asking)
    with pytest.raises(UserError, match="stopped early, with status 0"):
        bench.attempt(in_turn(READ, EDIT, say("Done.")))
    assert not list(bench.ledger)


def test_waiting_for_input_is_cut_short_and_is_never_a_result(bench, monkeypatch):
    prepare = OpenCode.prepare

    def with_open_input(*given):
        launch = prepare(*given)
        if not given[-1].issue:  # the rehearsal
            return launch
        return launch._replace(command=["sh", "-c", 'sleep 600 | "$@"', "sh", *launch.command])

    monkeypatch.setattr(OpenCode, "prepare", with_open_input)
    with pytest.raises(UserError, match="never reached the model"):
        bench.attempt(in_turn(say("Done.")), limits={"minutes": 0.1})
    assert not list(bench.ledger)
    assert not bench.endpoint.requests


def test_an_attempt_goes_on_where_an_outage_stopped_it(bench):
    bench.repository.commit({f"src/p{i % 9}/C{i}.java": f"class C{i} {{}}" for i in range(200)})
    steps = [call("glob", pattern="**/*.java"), call("grep", pattern="class"), READ, EDIT]
    with pytest.raises(UserError, match="503"):
        bench.attempt(in_turn(*steps, refuse(503, "Down")))
    made = bench.attempt(in_turn(*steps, say("Done.")))
    assert [turn(request) for request in bench.endpoint.requests] == [4]
    assert (made["outcome"], made["requests"], made["input_tokens"]) == ("finished", 5, 5000)
    assert EDITED in made["patch"]
    assert bench.spending.total().tokens == 5 * 1050
    assert not list((bench.folder / "unfinished").iterdir())
