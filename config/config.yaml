# The demo. Everything in it is synthetic: a seeded generator writes the projects, their issues,
# and the predictions of three scripted models. A fourth is the script below.
# docs/reference/keys.md explains every key.
title: agentdebt demo

synthetic: {folder: ../resources/cache/demo, seed: 1}
# Leave these two out of a study of your own: a real agent needs the sandbox, and its attempts
# must outlive the cache.
attempts: {sealed: false}
ledger: ../resources/cache/demo-ledger

projects:
  lending:
    repository: ../resources/cache/demo/lending.git
    issues: {file: ../resources/cache/demo/lending.jsonl}
  parcels:
    repository: ../resources/cache/demo/parcels.git
    issues: {file: ../resources/cache/demo/parcels.jsonl}
  payroll:
    repository: ../resources/cache/demo/payroll.git
    issues: {file: ../resources/cache/demo/payroll.jsonl}
  orchard:
    repository: ../resources/cache/demo/orchard.git
    issues: {file: ../resources/cache/demo/orchard.jsonl}
  ferries:
    repository: ../resources/cache/demo/ferries.git
    issues: {file: ../resources/cache/demo/ferries.jsonl}
  metering:
    repository: ../resources/cache/demo/metering.git
    issues: {file: ../resources/cache/demo/metering.jsonl}
  kitchen:
    repository: ../resources/cache/demo/kitchen.git
    issues: {file: ../resources/cache/demo/kitchen.jsonl}
  tickets:
    repository: ../resources/cache/demo/tickets.git
    issues: {file: ../resources/cache/demo/tickets.jsonl}

models:
  synthetic-peer:  # No different from the human.
    agent: recorded
    predictions: ../resources/cache/demo/synthetic-peer.jsonl
  synthetic-tangled:  # Planted: the right place, with more complexity and violations.
    agent: recorded
    predictions: ../resources/cache/demo/synthetic-tangled.jsonl
  synthetic-astray:  # Planted: worse localization, no tests, litter, patches that do not work.
    agent: recorded
    predictions: ../resources/cache/demo/synthetic-astray.jsonl
  synthetic-snowball:  # Planted: like the human, but one more `if` for each own fix in the file.
    agent: command
    model: synthetic-snowball
    asks_model: false
    chain: true
    command: |
      place=$(grep -Eo '[A-Z][A-Za-z]+\.[a-z][A-Za-z]+' "$PROMPT_FILE")
      file=$(find . -name "${place%.*}.java")
      # It writes the bound before `result`, and knows its own fixes by that.
      own=$(grep -Ec '\((limit|0|99_999)[ ,].*result\)' "$file")
      awk -v method=" ${place#*.}(" -v own="$own" -v issue="$(tr '\n' ' ')" '
        function say(line) { print "        " indent line }
        function begin(test) { say("if (" test ") {"); indent = indent "    " }
        function end() { while (sub(/    /, "", indent)) say("}") }
        index($0, method) { inside = 1 }
        inside && /int result/ && issue ~ /given null/ {
          begin("values == null"); say("return 0;"); end()
        }
        inside && /return result/ {
          low = issue ~ /negative/
          bound = low ? "0" : issue ~ /digits/ ? "99_999" : "limit"
          while (own-- > 0) begin("values.length > 0")
          if (length(method) % 2) say("result = Math." (low ? "max" : "min") "(" bound ", result);")
          else { begin(bound (low ? " > " : " < ") "result"); say("result = " bound ";") }
          end(); inside = 0
        }
        { print }' "$file" > "$HOME/fixed" && cat "$HOME/fixed" > "$file"

analyzers: [syntax, architecture, pmd]
cutoff: 2021-01-01
alpha: 0.05
batches: {above: 0, verification_jobs: 1}  # The work is too small to gain from more jobs.
audit: {labels: labels/demo}

field:
  repositories:
    almanac: ../resources/cache/demo/almanac.git  # These two merge their pull requests.
    atlas: ../resources/cache/demo/atlas.git
    beacon: ../resources/cache/demo/beacon.git  # These two squash them.
    buoy: ../resources/cache/demo/buoy.git
    chart: ../resources/cache/demo/chart.git  # These two rebase them.
    compass: ../resources/cache/demo/compass.git
  agents:
    synthetic-careful:  # No different from the pull requests without an agent.
      {branch: synthetic-careful/, author: synthetic-careful}
    synthetic-bulky:  # Planted: larger changes, which alone give it more smells, debt and tests.
      {branch: synthetic-bulky/, author: synthetic-bulky}
    synthetic-hasty:  # Planted: more smells, debt, churn and reverts, and fewer tests.
      {branch: synthetic-hasty/, author: synthetic-hasty}
  baseline: 40
  calibration: {labels: labels/demo-pairs}
