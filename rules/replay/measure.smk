# Whole-repository metrics before and after each patch, and at each release, from facts about files.

import pyarrow.parquet

BUILT_IN = [name for name in STUDY.analyzers if name in ("syntax", "architecture")]
RELEASE_METRICS = f"{PROJECT}/releases/{{analyzer}}.parquet"
UNMEASURED = f"{PROJECT}/unmeasured/{{analyzer}}.parquet"
PMD_FILES = {
    "environment": ROOT / "envs/pmd.yaml",
    "ruleset": STUDY.pmd.ruleset or ROOT / "resources/pmd.xml",
}
MEASURE_INPUTS = {
    "store": STORE,
    "tasks": TASKS,
    "tags": TAGS,
    "patches": per_author(PATCHES),
    "entities": per_author(ASSESSMENT["entities"]),
}
MEASURE_PARAMS = {
    "authors": STUDY.authors,
    "roles": roles_of,
    "cache": FACTS,
    "catalogue": CATALOGUE,
}


def measurements_of(analyzers):
    patterns = {"metrics": METRICS, "entity_metrics": ENTITY_METRICS, "findings": FINDINGS}
    patterns = {name: per_author(pattern) for name, pattern in patterns.items()}
    patterns |= {"releases": RELEASE_METRICS, "unmeasured": UNMEASURED}
    return {n: expand(p, analyzer=analyzers, allow_missing=True) for n, p in patterns.items()}


def measuring_threads(wildcards, input):
    """A small project's time goes into starting up, which more threads do not shorten."""
    tasks = Path(input.tasks)
    return 1 if tasks.exists() and pyarrow.parquet.read_metadata(tasks).num_rows < 50 else 4


rule install_pmd:
    output:
        touch("resources/cache/tools/pmd.installed"),
    resources:
        **needs(gb=2, minutes=30),
    params:
        environment=PMD_FILES["environment"],
    message:
        "Installing PMD"
    script:
        "../../scripts/replay/tool.py"


# One job for all authors: they share the base's files, and a JVM takes seconds to start.
rule measure_pmd:
    input:
        **MEASURE_INPUTS,
        tool=rules.install_pmd.output,
        squad=from_squad("pmd"),
    output:
        **measurements_of(["pmd"]),
    threads: measuring_threads
    resources:
        **needs(gb=8, minutes=240),
    params:
        **MEASURE_PARAMS,
        analyzers=["pmd"],
        pmd=PMD_FILES,
    message:
        "{wildcards.project}: measuring with PMD"
    script:
        "../../scripts/replay/measure.py"


rule measure_diff:
    input:
        **MEASURE_INPUTS,
    output:
        **measurements_of(["diff"]),
    resources:
        **needs(gb=4, minutes=120),
    params:
        **MEASURE_PARAMS,
    message:
        "{wildcards.project}: measuring the added lines"
    script:
        "../../scripts/replay/measure_diff.py"


if BUILT_IN:

    # One job for both, which read the same facts.
    rule measure_built_in:
        input:
            **MEASURE_INPUTS,
        output:
            **measurements_of(BUILT_IN),
        threads: measuring_threads
        resources:
            **needs(gb=8, minutes=240),
        params:
            **MEASURE_PARAMS,
            analyzers=BUILT_IN,
        message:
            "{wildcards.project}: measuring with the built-in analyzers"
        script:
            "../../scripts/replay/measure.py"
