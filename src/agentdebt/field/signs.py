"""The signs that coding agents leave in a pull request and its commits."""

import re
from collections.abc import Iterator

from agentdebt.field.config import Signs

# The cohort of a commit that credits a language model, but no known agent.
OTHER_AGENT = "Other_agent"


def _signs(*apps: str, author: tuple[str, ...] = (), **more: list[str]) -> Signs:
    """Return an agent's signs. A GitHub app's name counts both as a login and as an author."""
    return Signs(login=[*apps, *more.pop("login", ())], author=[*apps, *author], **more)


# The first five have AIDev's names. Reviewers whose suggestions a person accepts are left out:
# 175728472+Copilot, gemini-code-assist[bot] and coderabbitai[bot].
AGENTS = {
    "OpenAI_Codex": _signs(
        *("chatgpt-codex-connector[bot]", "openai-code-agent[bot]"),
        author=("Codex <noreply@openai.com", "<codex@openai.com"),
        label=["codex"],
        branch=["codex/"],
    ),
    "Devin": _signs(
        "devin-ai-integration[bot]", author=("<devin@cognition.ai",), branch=["devin/"]
    ),
    "Copilot": _signs(
        "copilot-swe-agent[bot]",
        # The coding agent, the command line and the editor.
        author=("198982749+Copilot@", "223556219+Copilot@", "<copilot@github.com"),
        login=["Copilot"],
        branch=["copilot/"],
    ),
    "Cursor": _signs("cursor[bot]", author=("cursoragent",), branch=["cursor/"]),
    "Claude_Code": _signs(
        *("claude[bot]", "anthropic-code-agent[bot]"),
        author=("noreply@anthropic.com", "no-reply@anthropic.com", "<claude@anthropic.com"),
        branch=["claude/"],
    ),
    "Aider": _signs(author=("<aider@aider.chat", "<noreply@aider.chat", " (aider)")),
    "Amazon_Q": _signs("amazon-q-developer[bot]"),
    "Amp": _signs(author=("<amp@ampcode.com",)),
    "Cline": _signs(author=("<noreply@cline.bot",)),
    "Crush": _signs(author=("<crush@charm.land",)),
    "Gemini": _signs(author=("<gemini-cli-agent@google.com",)),
    "Jules": _signs("google-labs-jules[bot]"),
    "Junie": _signs(author=("<junie@jetbrains.com", "+junie-agent@")),
    "Kilo_Code": _signs("kiloconnect[bot]"),
    "Kiro": _signs(author=("+kiro-agent@",)),
    "Mistral_Vibe": _signs(author=("<vibe@mistral.ai",)),
    "OpenCode": _signs("opencode-agent[bot]", author=("<noreply@opencode.ai", "<opencode@sst.dev")),
    "OpenHands": _signs(author=("<openhands@all-hands.dev",), login=["openhands-agent"]),
    "Qwen_Code": _signs(author=("<qwen-coder@alibabacloud.com",)),
    "Replit": _signs(author=("<agent@replit.com",)),
    "Roo_Code": _signs("roomote[bot]", author=("<roomote@roocode.com",)),
    "Warp": _signs("oz-by-warp[bot]", author=("<agent@warp.dev", "<oz-agent@warp.dev")),
    "Windsurf": _signs(author=("<noreply@codeium.com",)),
}

# The word by which a credit names each agent: the first word of its name, except for Codex.
_CALLED = {name.partition("_")[0].lower(): name for name in AGENTS.keys() - {"OpenAI_Codex"}}
_CALLED["codex"] = "OpenAI_Codex"
_CREDIT = re.compile(
    r"(?m)^[^\w\n]{0,20}(?:(?P<together>co-(?:authored|developed))|(?:ai-)?assisted|generated|made)"
    r"[- ](?:by|with)\b:?(?P<whom>.*)"
)
# Claude, Devin and Jules are also people, and a cursor is a thing. So only words of a product's
# name may follow, up to a version or a sign.
_PRODUCT = re.compile(
    r"(?:^|\b(?:via|in) )\W*(?:(?:github|openai|google|anthropic|jetbrains)[ /])?"
    rf"({'|'.join(sorted(_CALLED))})"
    r"(?:[ -]?(?:code|coder|cli|agent|ai|app|ide|q|developer|vibe|opus|sonnet|haiku|pro|flash))*"
    r"(?:[ -]v?\d| via | ?[^\w\s-]|\s*$)"
)
_MODEL = re.compile(r"^ *(?:(?:ai|llm|chatgpt)\s*(?:$|[(<:])|gpt-?\d|[\w-]+:[a-z][\w.-]*\d)")
_PERSONAL_ADDRESS = re.compile(r"(?<![\w.+-])(?!no-?reply@)[\w.+-]+@\w")
_SESSION = re.compile(r"(?m)^(amp)-thread-id: |^(claude|copilot)-session: ")


def credits_in(text: str) -> str:
    """Return the lines of a lower-case text that credit someone or something with the work."""
    return "\n".join(credit[0] for credit in _CREDIT.finditer(text))


def agents_named_in(text: str) -> Iterator[str]:
    """Yield the agents that a lower-case text credits by name, as in `Assisted-by: Cursor`."""
    yield from (_CALLED[found[1] or found[2]] for found in _SESSION.finditer(text))
    for credit in _CREDIT.finditer(text):
        whom = credit["whom"][:200]
        if _PERSONAL_ADDRESS.search(whom) or (credit["together"] and "@" not in whom):
            continue
        if products := _PRODUCT.findall(whom):
            yield _CALLED[products[-1]]  # In `Claude via Cursor`, the model comes first.
        elif _MODEL.match(whom):
            yield OTHER_AGENT
