"""What an agent is given for a task: a tree, without some of its paths, and a prompt."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from agentdebt.config.prompt import Prompt
from agentdebt.git.command import readable
from agentdebt.git.store import Store

# Files and folders that instruct or configure one agent or another, wherever they lie.
WITHHELD = (
    *("AGENTS.md", "AGENTS.override.md", "AGENT.md", "CONTEXT.md", ".agents", ".mcp.json"),
    *("opencode.json", "opencode.jsonc", ".opencode", "CLAUDE.md", "CLAUDE.local.md", ".claude"),
    *("GEMINI.md", ".gemini", "QWEN.md", ".qwen", ".codex", ".junie", ".kiro", ".openhands"),
    *(".aider*", ".cline*", ".cursor*", ".goosehints", ".roo", ".roorules", ".windsurf*"),
    *("copilot-instructions.md", ".github/agents", ".github/instructions", ".github/prompts"),
    *(".github/skills", ".git"),
)


class Snapshot(BaseModel):
    issue: str
    tree: str
    withheld: list[str]
    prompt_version: str
    system_prompt: str
    prompt: str

    @classmethod
    def read(cls, file: str | Path) -> "Snapshot":
        return cls.model_validate_json(Path(file).read_bytes())

    def write(self, file: str | Path) -> None:
        Path(file).write_text(self.model_dump_json(indent=2), encoding="utf-8")


def withholding(more: Sequence[str]) -> re.Pattern[bytes]:
    """Finds the names in a path, at any depth. `*` stands for any part of one name."""
    names = (re.escape(name.strip("/")).replace(r"\*", "[^/]*") for name in (*WITHHELD, *more))
    return re.compile(f"(?:^|/)(?:{'|'.join(names)})(?:/|$)".encode())


def take_snapshot(
    store: Store, tree: str, issue: Mapping[str, Any], prompt: Prompt, withhold: Sequence[str]
) -> Snapshot:
    paths = store.git("ls-tree", "-r", "-z", "--name-only", tree).split(b"\0")
    return Snapshot(
        issue=issue["issue"],
        tree=tree,
        withheld=[readable(path) for path in filter(withholding(withhold).search, paths)],
        prompt_version=prompt.version,
        system_prompt=prompt.system,
        prompt=prompt.about(issue["title"], issue["description"]),
    )
