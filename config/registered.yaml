# The registered study's three models, through OpenCode. We have NOT run it: no result, cost or
# prompt in this project has met these models. docs/reference/agents.md explains the keys.
#
# The protocol takes its projects from SQuaD, which is not ours to ship. Write them with
# `agentdebt init projects_data.csv`, and put them in place of the project below.
title: GLM-5, Qwen3.5 and Kimi K2.5 through OpenCode

projects:
  commons-cli:
    repository: https://github.com/apache/commons-cli
    issues: {jira: "https://issues.apache.org/jira", key: CLI}

# Each is served by vLLM on eight H200s, with the flags of vLLM's recipes; see docs/how-to/cluster.md.
# For a hosted model, give an `endpoint` instead; docs/reference/agents.md has their ids at OpenRouter.
#
# The protocol sets no sampling, so each model has its maker's. `at_once` is our estimate, not a
# measurement, of how many whole contexts fit into the cache; a job lowers it if fewer do. `batch`
# lets a job end within its 12 hours if attempts take ten minutes each.
models:
  glm-5:
    agent: opencode
    model: zai-org/GLM-5-FP8
    sampling: {temperature: 0.7, top_p: 0.95}  # GLM-5's model card, for SWE-bench
    serve:  # It needs DeepGEMM installed.
      gpus: 8
      at_once: 2
      batch: 100
      flags: --enable-auto-tool-choice --tool-call-parser glm47 --reasoning-parser glm45
        --chat-template-content-format=string
  qwen3.5-397b:
    agent: opencode
    model: Qwen/Qwen3.5-397B-A17B-FP8
    sampling: {temperature: 0.6, top_p: 0.95}  # Qwen3.5-397B-A17B's model card, for thinking mode
    extra_body: {top_k: 20, min_p: 0}
    serve:
      gpus: 8
      at_once: 16
      batch: 800
      flags: --enable-auto-tool-choice --tool-call-parser qwen3_coder --reasoning-parser qwen3
        --language-model-only
  kimi-k2.5:
    agent: opencode
    model: moonshotai/Kimi-K2.5
    sampling: {temperature: 1.0, top_p: 0.95}  # the README of MoonshotAI/Kimi-K2.5, for thinking mode
    serve:
      gpus: 8
      at_once: 4
      batch: 200
      flags: --enable-auto-tool-choice --tool-call-parser kimi_k2 --reasoning-parser kimi_k2
        --trust-remote-code

# Our own choice for a first run. `agentdebt plan` estimates what the whole study takes.
budget: {tokens: 100_000_000}

analyzers: [sonarqube, syntax, architecture, pmd]
cutoff: 2021-01-01
alpha: 0.05
