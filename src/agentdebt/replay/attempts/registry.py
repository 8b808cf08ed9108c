"""The registry of the agents that the workflow installs, each at a pinned version.

A study file names one with `agent`. Every job reads this, so it holds only the import path of each
agent's class, which is an `agent.PinnedAgent`.
"""

PINNED_AGENTS = {
    "opencode": "agentdebt.replay.attempts.opencode:OpenCode",
}
