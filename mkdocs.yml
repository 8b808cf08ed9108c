site_name: agentdebt
site_description: A Snakemake workflow that measures what coding agents do to a codebase

# This theme comes with MkDocs. It bundles its fonts, and only its highlighter would use another host.
theme:
  name: readthedocs
  highlightjs: false
  navigation_depth: 2
extra_css: [manual.css]
exclude_docs: |
  *.py
  __pycache__/

plugins:
  - search:
      separator: "[\\s\\-.,:;/()']+"  # So `minutes` also finds `limits.minutes`.

# `make lint` builds with --strict, which makes each of these an error.
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Home: README.md
  - Start:
      - start/tutorial.md
      - start/demo.md
  - How-to guides:
      - how-to/one-change.md
      - how-to/benchmark.md
      - how-to/own-project.md
      - how-to/own-agent.md
      - how-to/hosted-models.md
      - how-to/working-patches.md
      - how-to/cluster.md
      - how-to/own-tools.md
      - how-to/pull-requests.md
      - how-to/evaluate-reviewer.md
      - how-to/reviewer.md
      - how-to/ratings.md
      - how-to/paper.md
      - how-to/replicate.md
      - how-to/extend.md
      - how-to/develop.md
  - Reference:
      - reference/commands.md
      - reference/study-file.md
      - reference/keys.md
      - reference/runs.md
      - reference/trackers.md
      - reference/issue-files.md
      - reference/agents.md
      - reference/ledger.md
      - reference/analyzers.md
      - reference/metrics.md
      - reference/scanners.md
      - reference/licensed-tools.md
      - reference/tables.md
      - reference/report.md
      - reference/sheets.md
      - reference/archive.md
      - reference/benchmarks.md
      - reference/architecture.md
      - reference/glossary.md
  - Method:
      - method/replay.md
      - method/chains.md
      - method/tasks.md
      - method/patches.md
      - method/verification.md
      - method/sampling.md
      - method/analyzers.md
      - method/added-lines.md
      - method/answers.md
      - method/statistics.md
      - method/audit.md
      - method/protocol.md
      - method/field.md
      - method/field-debt.md
      - method/pairs.md
      - method/review.md
      - method/swe-bench-verified.md
      - method/swe-bench-java.md
      - method/field-findings.md
      - method/validation.md
      - method/limits.md
