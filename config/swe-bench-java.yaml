# SWE-agent with five models on the 82 issues of SWE-bench-Java. docs/method/swe-bench-java.md says
# where the data comes from, and gives the results.
title: SWE-agent on SWE-bench-Java

projects:
  jackson-core:
    repository: https://github.com/FasterXML/jackson-core
    issues: {file: swe-bench-java/instances.jsonl, repo: FasterXML/jackson-core}
  jackson-databind:
    repository: https://github.com/FasterXML/jackson-databind
    issues: {file: swe-bench-java/instances.jsonl, repo: FasterXML/jackson-databind}
  jackson-dataformat-xml:
    repository: https://github.com/FasterXML/jackson-dataformat-xml
    issues: {file: swe-bench-java/instances.jsonl, repo: FasterXML/jackson-dataformat-xml}
  gson:
    repository: https://github.com/google/gson
    issues: {file: swe-bench-java/instances.jsonl, repo: google/gson}

models:
  deepseek-chat-v2:
    agent: recorded
    predictions: swe-bench-java/predictions/deepseek-chat-v2.jsonl
    test_results: swe-bench-java/results/deepseek-chat-v2.json
  deepseek-coder-v2:
    agent: recorded
    predictions: swe-bench-java/predictions/deepseek-coder-v2.jsonl
    test_results: swe-bench-java/results/deepseek-coder-v2.json
  doubao-pro-128k:
    agent: recorded
    predictions: swe-bench-java/predictions/doubao-pro-128k.jsonl
    test_results: swe-bench-java/results/doubao-pro-128k.json
  gpt-4o-2024-05-13:
    agent: recorded
    predictions: swe-bench-java/predictions/gpt-4o-2024-05-13.jsonl
    test_results: swe-bench-java/results/gpt-4o-2024-05-13.json
  gpt-4o-mini-2024-07-18:
    agent: recorded
    predictions: swe-bench-java/predictions/gpt-4o-mini-2024-07-18.jsonl
    test_results: swe-bench-java/results/gpt-4o-mini-2024-07-18.json

analyzers: [syntax, architecture, pmd]
cutoff: null  # Only 12 of the fixes predate 2021.
audit: {labels: labels/swe-bench-java}
