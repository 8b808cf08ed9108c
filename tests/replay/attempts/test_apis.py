"""The gateway under each API, between the vendors' SDKs and strict scripted servers."""

import json
import zipfile
from contextlib import suppress
from functools import partial
from pathlib import Path
from random import Random

import pytest
import requests
from attempting import KEY, in_turn
from gateways import PASSWORD, SdkAgent, through_gateway
from mutations import of_value
from scripted_endpoint import Reply, event, refuse, streamed, turn
from vendors import BY_API, VENDORS
from vendors.script import Answer, Call, Failure, Usage

from agentdebt.core.ledger.spending import Spending
from agentdebt.core.llm.apis.format import StreamError
from agentdebt.core.llm.apis.registry import API_FORMATS
from agentdebt.core.llm.client import EndpointError
from agentdebt.core.llm.reply import Reply as Assembled
from agentdebt.core.llm.turns import Tool, Turn
from agentdebt.replay.attempts.transcript import Transcript, exchanges

STEPS = (
    Answer("Let me look.", "First thought.", [Call("read", {"path": "a"})], usage=None),
    Answer("", "Second thought.", [Call("read", {"path": p}) for p in "bç"], usage=None),
    Answer("Done.", "Last thought.", usage=None),
)
HEARD = [
    ("Let me look.", [("read", '{"path": "a"}')]),
    ("", [("read", '{"path": "b"}'), ("read", '{"path": "\\u00e7"}')]),
    ("Done.", []),
]
THOUGHTS = ["First thought.", "Second thought."]
EVERY_API = pytest.mark.parametrize("api", BY_API)


@pytest.fixture
def run(tmp_path):
    def run(vendor, script, work=SdkAgent.run, streamed=True, **more):
        api = VENDORS[vendor].api
        agent = partial(SdkAgent, api, streamed=streamed)
        return through_gateway(tmp_path, script, lambda at: work(agent(at)), vendor, **more)

    return run


def post(tmp_path, api, body, path=None, **more):
    def send(address):
        headers = {"x-api-key": PASSWORD, "anthropic-beta": "fast-mode-2026-02-01"}
        where = f"{address}/v1{path or VENDORS[BY_API[api]].path.removeprefix('/v1')}?beta=true"
        return requests.post(where, json=body, headers=headers, timeout=20)

    return through_gateway(tmp_path, in_turn(Answer("Hello.")), send, BY_API[api], **more)


def saying(api, *parts):
    content = list(parts) or "Hello"
    return {"input" if api == "responses" else "messages": [{"role": "user", "content": content}]}


@pytest.mark.parametrize("streamed", [True, False])
@pytest.mark.parametrize("vendor", VENDORS)
def test_an_agent_that_drops_all_reasoning_is_served_by_every_vendor(run, vendor, streamed):
    made = run(vendor, in_turn(*STEPS), streamed=streamed)
    assert made.result == HEARD
    server, last = made.endpoint.vendor, made.endpoint.requests[-1]
    shows_reasoning = server.api != "chat" or server.thinks_in
    assert server.thoughts(last) == (THOUGHTS if shows_reasoning else [])
    assert last["model"] == "scripted"
    assert [words for words in made.endpoint.refusals if "max_completion_tokens" not in words] == []
    assert made.endpoint.authorizations[-1] == f"Bearer {KEY}"


@pytest.mark.parametrize("vendor", [*BY_API.values(), "gemini", "openrouter", "anthropic-fixed"])
def test_a_resumed_attempt_sends_what_an_unbroken_one_does_and_pays_only_for_that(
    run, vendor, tmp_path
):
    unbroken = run(vendor, in_turn(*STEPS))
    (tmp_path / "transcript.jsonl").unlink()
    with pytest.raises(EndpointError, match="401"):
        run(vendor, in_turn(*STEPS[:2], refuse(401, "No")))
    resumed = run(vendor, in_turn(*STEPS))
    assert resumed.result == HEARD
    assert resumed.endpoint.requests == unbroken.endpoint.requests[2:]


def compacting(agent):
    """It replaces all but its latest reply by a summary."""
    agent.step()
    earlier = len(agent.history)
    agent.step()
    agent.history[:earlier] = [{"role": "user", "content": "A summary."}]
    return agent.run()


@pytest.mark.parametrize("vendor", [*BY_API.values(), "vllm", "openrouter"])
def test_the_replies_that_compaction_keeps_keep_their_reasoning(run, vendor):
    steps = iter(STEPS)
    made = run(vendor, lambda _: next(steps), compacting)
    assert made.endpoint.vendor.thoughts(made.endpoint.requests[-1]) == ["Second thought."]


def test_thinking_that_compaction_has_made_stale_stays_out_also_after_a_resume(run):
    steps = iter([*STEPS[:2], STEPS[0]._replace(reasoning="Afresh."), refuse(401, "No")])
    with pytest.raises(EndpointError, match="401"):
        run("anthropic-fixed", lambda _: next(steps), compacting)
    made = run("anthropic-fixed", lambda _: STEPS[2], compacting)
    (request,) = made.endpoint.requests
    assert made.endpoint.vendor.thoughts(request) == ["Afresh."]


def test_a_signature_that_is_refused_for_another_reason_stops_the_attempt(run):
    refusal = refuse(400, "messages.1.content.0: Invalid `signature` in `thinking` block")
    with pytest.raises(EndpointError, match="signature"):
        run("anthropic", lambda r: refusal if '"signature"' in json.dumps(r) else STEPS[turn(r)])


def test_replies_that_look_alike_each_get_their_own_reasoning_under_the_servers_name(tmp_path):
    def script(request):
        call = {"index": 0, "id": "read:0", "function": {"name": "read", "arguments": "{}"}}
        return streamed({"reasoning": f"Step {len(asked)}", "tool_calls": [call]}, "stop")

    def work(address):
        agent = SdkAgent("chat", address)
        for _ in range(3):
            agent.step()
            agent.history[-2]["reasoning_content"] = "Renamed."
            asked.append(None)
        del agent.history[1:3]
        agent.history[1]["tool_calls"][0]["function"]["name"] = "repaired"
        agent.step()

    asked = []
    made = through_gateway(tmp_path, script, work)
    replies = [own for own in made.endpoint.requests[-1]["messages"] if own["role"] == "assistant"]
    assert [own["reasoning"] for own in replies] == ["Step 1", "Step 2"]
    assert "Renamed" not in json.dumps(made.endpoint.requests)


@EVERY_API
def test_a_request_reads_from_the_cache_all_that_the_one_before_it_sent(run, api, tmp_path):
    wide = Answer(calls=[Call("read", {"path": str(n)}) for n in range(25)], usage=None)
    run(BY_API[api], in_turn(STEPS[0], wide, STEPS[2]))
    lines = (tmp_path / "transcript.jsonl").read_text().splitlines()
    used = [own.api.used(own.request, own.reply) for own in exchanges(lines)]
    assert used[0].cached == 0
    for before, after in (used[:2], used[1:]):
        assert 1024 < before.input - 128 < after.cached <= before.input


@EVERY_API
def test_tokens_read_from_the_cache_and_written_to_it_have_their_own_prices(run, api, tmp_path):
    prices = {"input": 2, "output": 10, "cached_input": 0.2, "cache_write": 2.5}
    script = in_turn(Answer("Done.", usage=Usage(9000, 100, cached=5000, written=3000)))
    made = run(BY_API[api], script, model={"prices": prices})
    assert made.transcript.usage == (9000, 5000, 100, False, 3000)
    billionths = 1000 * (1000 * 2 + 5000 * 0.2 + 3000 * 2.5 + 100 * 10)
    assert Spending(tmp_path).total() == (1, 9100, billionths)


@EVERY_API
def test_a_transcript_grows_by_a_step_and_reads_as_the_conversation(run, api, tmp_path):
    made = run(BY_API[api], in_turn(*[STEPS[0]] * 12, STEPS[2]))
    lines = (tmp_path / "transcript.jsonl").read_text().splitlines()
    assert len(lines[11]) < len(lines[1]) + 20 < len(lines[0]) / 4
    *_, last = exchanges(lines)
    assert last.request == made.transcript.last_request
    turns = last.api.turns(last.request)
    assert [own.role for own in turns] == ["system", "user", *["assistant", "tool"] * 12]
    assert (turns[2].text, turns[2].calls[0][1:]) == ("Let me look.", ("read", '{"path": "a"}'))
    assert (turns[3].answers, turns[3].text) == (turns[2].calls[0].id, "ok")
    assert last.api.said(last.reply).text == "Done."


def test_the_transcripts_of_the_release_are_recalled(tmp_path):
    entries = list((Path(__file__).parents[2] / "stored/ledgers/0.1.0").glob("attempts/*/*.zip"))
    chat, recalled = API_FORMATS["chat"], 0
    for entry in entries:
        file = Path(zipfile.ZipFile(entry).extract("transcript.jsonl", tmp_path))
        transcript = Transcript(file, chat)
        for own in exchanges(file.read_bytes().splitlines()):
            assert transcript.recall(own.request | chat.accepted(own.request)) == own.reply
            recalled += 1
    assert recalled >= len(entries) > 0


COSTLY = {
    "chat": {"n": 9, "service_tier": "priority", "models": ["dear"], "web_search_options": {}},
    "responses": {
        "service_tier": "priority",
        "store": True,
        "reasoning": {"effort": "max", "mode": "pro"},
        "prompt_cache_options": {"ttl": "12h"},
        "max_output_tokens": 10**6,
        "text": {"verbosity": "high"},
        "truncation": "auto",
    },
    "messages": {
        "speed": "fast",
        "inference_geo": "us",
        "thinking": {"type": "adaptive"},
        "output_config": {"effort": "max"},
        "max_tokens": 10**6,
        "cache_control": {"type": "ephemeral", "ttl": "1h"},
    },
}


@EVERY_API
def test_nothing_that_an_agent_adds_to_raise_the_price_arrives(tmp_path, api):
    plain = post(tmp_path, api, saying(api))
    (tmp_path / "transcript.jsonl").unlink()
    costly = post(tmp_path, api, saying(api) | COSTLY[api] | {"model": "dear"})
    assert costly.result.status_code == 200
    assert costly.endpoint.requests == plain.endpoint.requests
    assert "anthropic-beta" not in costly.endpoint.headers[0]


@pytest.mark.parametrize(
    ("api", "part"),
    [
        ("chat", {"type": "text", "prompt_cache_breakpoint": {"mode": "explicit", "ttl": "12h"}}),
        ("responses", {"type": "input_text", "prompt_cache_breakpoint": {"ttl": "12h"}}),
        ("messages", {"type": "text", "cache_control": {"type": "ephemeral", "ttl": "1h"}}),
    ],
)
def test_an_agent_cannot_buy_a_longer_cache(tmp_path, api, part):
    (request,) = post(tmp_path, api, saying(api, part | {"text": "Hello"})).endpoint.requests
    assert "ttl" not in json.dumps(request)


def test_the_study_sets_reasoning_and_caching_beside_the_agents_format(tmp_path):
    shape = {"type": "json_schema", "schema": {"type": "object"}}
    extra = {
        "output_config": {"effort": "low"},
        "cache_control": {"type": "ephemeral", "ttl": "1h"},
    }
    asked = saying("messages") | {"output_config": {"format": shape, "effort": "max"}}
    (request,) = post(tmp_path, "messages", asked, model={"extra_body": extra}).endpoint.requests
    assert request["output_config"] == {"format": shape, "effort": "low"}
    assert json.dumps(request).count("ephemeral") == 1


FAR = "https://example.invalid/fix.png"
BY_URL = {"type": "image", "source": {"type": "url", "url": FAR}}
SEARCH = {"type": "web_search"}


@pytest.mark.parametrize(
    ("api", "more"),
    [
        ("chat", saying("chat", {"type": "image_url", "image_url": {"url": FAR}})),
        ("chat", saying("chat", {"type": "text", "text": "", "video_url": FAR})),
        ("chat", saying("chat", {"type": "file", "file": {"file_id": "file-1"}})),
        ("chat", {"messages": [{"role": "assistant", "audio": {"id": "audio_1"}}]}),
        ("responses", {"tools": [SEARCH]}),
        ("responses", {"tools": [{"type": "namespace", "tools": [{"type": "mcp"}]}]}),
        ("responses", {"tool_choice": SEARCH}),
        ("responses", {"input": [{"type": "additional_tools", "tools": [SEARCH]}]}),
        ("responses", {"input": [{"type": "configuration_update"}]}),
        ("responses", {"input": [{"id": "msg_1"}]}),
        ("responses", {"previous_response_id": "resp_1"}),
        ("responses", {"conversation": "conv_1"}),
        ("responses", {"prompt": {"id": "pmpt_1"}}),
        ("responses", {"background": True}),
        ("responses", saying("responses", {"type": "input_file", "file_url": FAR})),
        ("responses", saying("responses", {"type": "input_image", "file_id": "file-1"})),
        ("messages", {"tools": [{"type": "web_fetch_20250910", "name": "web_fetch"}]}),
        ("messages", {"mcp_servers": [{"type": "url", "url": FAR}]}),
        ("messages", {"container": "container_1"}),
        ("messages", saying("messages", BY_URL)),
        ("messages", saying("messages", {"type": "tool_result", "content": [BY_URL]})),
        ("messages", saying("messages", {"type": "document", "source": {"type": "file"}})),
    ],
)
def test_whatever_would_reach_past_the_request_is_refused(tmp_path, api, more):
    made = post(tmp_path, api, saying(api) | more)
    assert (made.result.status_code, made.endpoint.requests) == (400, [])
    assert "served" in made.result.json()["error"]["message"]


def test_an_agent_that_speaks_another_api_is_told_the_models(tmp_path):
    made = post(tmp_path, "messages", saying("chat"), "/chat/completions")
    assert "`api: messages`" in made.result.json()["error"]["message"]


@pytest.mark.parametrize(
    ("api", "path"),
    [("messages", "/messages/count_tokens"), ("responses", "/responses/input_tokens")],
)
def test_a_count_of_tokens_costs_nothing(tmp_path, api, path):
    kind = "text" if api == "messages" else "input_text"
    made = post(tmp_path, api, saying(api, {"type": kind, "text": "word" * 1000}), path)
    assert 1000 < made.result.json()["input_tokens"] < 1050
    assert (made.endpoint.requests, made.transcript.requests) == ([], 0)


def test_a_model_without_encrypted_reasoning_is_not_asked_for_it_again(run):
    refusal = refuse(400, "Encrypted content is not supported with this model.")
    steps = [step._replace(reasoning="") for step in STEPS]
    made = run("openai-responses", lambda r: refusal if "include" in r else steps[turn(r)])
    assert (made.result, len(made.endpoint.requests)) == (HEARD, 4)


@pytest.mark.parametrize("streamed", [True, False])
@pytest.mark.parametrize("vendor", VENDORS)
def test_each_vendors_overflow_reaches_the_agent_in_the_words_that_clients_know(
    tmp_path, vendor, streamed
):
    def work(address):
        body = {history: [{"role": "user", "content": "word " * 1000}], "stream": streamed}
        headers = {"Authorization": f"Bearer {PASSWORD}"}
        return requests.post(address + server.path, json=body, headers=headers, timeout=20).text

    server = VENDORS[vendor]
    history = "input" if server.api == "responses" else "messages"
    limits = {"context": 2000, "output": 100}
    made = through_gateway(tmp_path, lambda _: Failure("overflow"), work, vendor, limits=limits)
    words = "prompt is too long" if server.api == "messages" else '"context_length_exceeded"'
    assert words in made.result
    assert ("response.failed" in made.result) == (streamed and server.api == "responses")
    assert made.transcript.usage.tokens == 0


@EVERY_API
@pytest.mark.parametrize("failure", [STEPS[1]._replace(finish="error"), Failure("overloaded")])
def test_a_failure_is_retried_without_the_agent_noticing(run, api, failure):
    replies = iter([STEPS[0], failure, *STEPS[1:]])
    made = run(BY_API[api], lambda _: next(replies))
    assert (made.result, made.transcript.requests) == (HEARD, 3)


@EVERY_API
@pytest.mark.parametrize("finish", ["length", "content_filter"])
def test_a_reply_that_was_stopped_keeps_its_reason(tmp_path, api, finish):
    def work(address):
        with (agent := SdkAgent(api, address, streamed=False)).client:
            agent.step()

    script = in_turn(Answer("I was", finish=finish, usage=Usage(output=16_000)))
    assert (
        through_gateway(tmp_path, script, work, BY_API[api]).transcript.last.finish_reason == finish
    )


def test_anthropics_filter_on_output_is_a_refusal(run):
    error = {
        "type": "invalid_request_error",
        "message": "Output blocked by content filtering policy",
    }
    made = run("anthropic", lambda _: Reply([event({"type": "error", "error": error})]))
    assert made.transcript.last.finish_reason == "content_filter"


@pytest.mark.parametrize(
    ("ending", "output", "is_estimate"),
    [
        (
            {"type": "error", "error": {"message": "blocked by content filtering"}},
            1000,
            True,
        ),
        ({"delta": {"stop_reason": "refusal"}, "usage": {"output_tokens": 700}}, 700, False),
        ({"delta": {"stop_reason": "end_turn"}}, 1000, True),
    ],
)
def test_the_count_at_the_start_of_anthropics_stream_is_not_the_replys(ending, output, is_estimate):
    format_, reply = API_FORMATS["messages"], Assembled()
    usage = {"input_tokens": 10, "cache_read_input_tokens": 90, "output_tokens": 1}
    call = {"type": "tool_use", "id": "a", "name": "write", "input": {}}
    arguments = json.dumps({"text": "x" * 4000})
    for own in (
        {"type": "message_start", "message": {"usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": call},
        {"type": "content_block_delta", "index": 0, "delta": {"partial_json": arguments}},
        {"type": "message_delta"} | ending,
    ):
        format_.add(reply, own)
    used = format_.used({}, reply)
    assert (used.input, used.cached, used.estimated) == (100, 90, is_estimate)
    assert used.output == pytest.approx(output, rel=0.05)
    assert format_.whole(reply)["content"] == [call | {"input": json.loads(arguments)}]


@EVERY_API
def test_no_mutant_of_a_request_or_a_stream_gets_past_its_reader_and_breaks_what_follows(api):
    format_, server, random = API_FORMATS[api], VENDORS[BY_API[api]](), Random(1)
    opening = format_.spelt([Turn("user", "Go.")], [Tool("read", "Read.", {})])
    parts = server.answer(STEPS[0], opening | {"model": "scripted", "stream": True}).parts
    events = [json.loads(own.split(b"data: ")[1]) for own in parts if b"[DONE]" not in own]

    def assembled(events):
        reply = Assembled()
        for own in events:
            format_.add(reply, own)
        return reply

    sound = assembled(events)
    turns = [Turn("user", "Go."), format_.said(sound), Turn("tool", "ok", answers="a")]
    asked, survivors = opening | format_.spelt(turns, []), 0
    for _ in range(1500):
        reply, own = sound, format_.accepted(asked)
        with suppress(StreamError, ValueError, TypeError, AttributeError, LookupError):
            reply = assembled(json.loads(of_value(events, random)))
        with suppress(ValueError):
            mutant = json.loads(of_value(asked, random))
            own = format_.accepted(mutant if isinstance(mutant, dict) else {})
        assert format_.used(own, reply).tokens >= 0
        if not format_.defect(reply):
            survivors += reply != sound
            json.dumps([format_.whole(reply), *format_.events(reply), format_.body(own)])
            format_.turns(own)
            for group in format_.grouped(own[format_.history]):
                if format_.is_the_models(group[0]):
                    format_.restored(group, reply)
    assert survivors > 50
