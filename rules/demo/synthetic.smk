# The demo's inputs. From here on they are treated like any others.

from pathlib import Path

from agentdebt.demo.domains import DOMAINS, LANDINGS, MODELS

SYNTHETIC = Path(generated(STUDY.synthetic.folder))


rule generate:
    output:
        [directory(SYNTHETIC / f"{domain.name}.git") for domain in DOMAINS],
        [SYNTHETIC / f"{domain.name}.jsonl" for domain in DOMAINS],
        [SYNTHETIC / f"{model}.jsonl" for model in MODELS],
    log:
        "logs/generate.log",
    resources:
        **needs(gb=2, minutes=15),
    params:
        settings=STUDY.synthetic.model_dump(mode="json"),
    message:
        "Generating the synthetic projects"
    script:
        "../../scripts/demo/generate.py"


rule generate_pull_requests:
    output:
        [directory(SYNTHETIC / f"{name}.git") for name in LANDINGS],
    log:
        "logs/generate_pull_requests.log",
    resources:
        **needs(gb=2, minutes=15),
    params:
        settings=STUDY.synthetic.model_dump(mode="json"),
    message:
        "Generating the synthetic pull requests"
    script:
        "../../scripts/demo/generate_pull_requests.py"
