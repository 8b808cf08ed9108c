# What the stages of Replay share.

import functools
import json
from pathlib import Path

from pydantic import SecretStr

from agentdebt.code.analyzers import registry
from agentdebt.code.analyzers import tables as measured
from agentdebt.code.analyzers.registry import PER_FILE
from agentdebt.core.config.section import NAME, is_address
from agentdebt.core.ledger.snapshots import latest_snapshot
from agentdebt.replay.tables import chains, stages

ATTEMPT = f"{PROJECT}/attempts/{{issue}}/{{model}}"
SETUP = "results/setup.json"
KEYS = f"{PROJECT}/keys.json"
BATCH = "results/batches/{model}/{batch}.tsv"
CHAIN_KEYS = f"{PROJECT}/chain_keys.json"
CHAIN_BATCH = "results/batches/{model}/chains-{batch}.done"
# What the rule `scanner` notes of a tool's version and settings.
SCANNER_NOTE = "results/scanners/{analyzer}.json"
# A scanner's tables come from scan.smk if the study asks for whole scans.
BY_FILE = [n for n in PER_FILE if n in STUDY.per_file_analyzers or n not in registry.SCANNERS]
# What a project's chains are made from, besides the attempts.
CHAIN_FILES = {
    "store": STORE,
    "tasks": stages.TASKS.file,
    "tags": stages.TAGS.file,
    "steps": chains.STEPS.file,
}
OUTLINE = "results/plan.json"
# Most attempts need far less memory than their limit, which a cluster's second retry reaches.
ATTEMPT_GB = max(2, (STUDY.attempts.limits.memory_gb + 1) / (2 if STUDY.equips else 4))
BUILDS = "resources/cache/builds/{project}"
FACTS = "resources/cache/facts/{project}"
ASSESSMENT = {name: table.file for name, table in stages.ASSESSMENT.items()}
# A group that spans a checkpoint keeps its earlier jobs in Snakemake's cache, and may then be
# submitted before the attempts.
ASSESSING = None if STUDY.live else "assessing"
ALL_ROLES = STUDY.roles
PROJECTS_AND_ANALYZERS = {"projects": list(STUDY.projects), "analyzers": STUDY.analyzers}
DESIGN = {
    "models": STUDY.registered,
    "compiled": bool(STUDY.verify),
    "tested": STUDY.verify in ("suite", "tests") or bool(STUDY.tested),
    "evolution": STUDY.evolution,
    "weighted": bool(STUDY.sample and not STUDY.sample.repositories),
}
THRESHOLDS = {"alpha": STUDY.alpha, "equivalence": STUDY.equivalence}
# The tables that say what every patch is, and what it changed.
CHANGES = {
    "stores": per_project(STORE),  # for their languages
    "tasks": every(stages.TASKS),
    "issues": every(stages.ISSUES),
    "patches": every(stages.PATCHES),
    "metrics": every(measured.METRICS),
}


wildcard_constraints:
    project=one_of(STUDY.projects),
    model=one_of(STUDY.authors),
    issue=NAME,
    batch=r"[0-9a-f]{16}-\d+",
    analyzer=one_of(STUDY.analyzers),


def per_author(pattern):
    return expand(pattern, model=STUDY.authors, allow_missing=True)


def per_chain(pattern):
    return expand(pattern, model=STUDY.chained, allow_missing=True)


# The files from which a project's cases are read.
CASE_FILES = [
    STORE,
    *(table.file for table in (stages.TASKS, stages.ISSUES, stages.SCORES)),
    *per_author(list(ASSESSMENT.values())),
]


def projects_with(*sources):
    """Return a constraint on `project` to those whose issues come from these kinds of source."""
    return one_of(name for name, p in STUDY.projects.items() if isinstance(p.issues, sources))


def project_of(wildcards):
    return STUDY.projects[wildcards.project]


def build_of(wildcards):
    return project_of(wildcards).build.model_dump(mode="json")


def roles_of(wildcards):
    return ALL_ROLES[wildcards.project]


def file_place(place):
    """Return the user's file, or the folder of its download, which `agentdebt refresh` changes.

    A download is no output, since Snakemake would delete that before each job.
    """
    return str(latest_snapshot(STUDY.ledger, place)) if is_address(place) else Path(place)


def file_address(place):
    """Return the file's address as a secret, since Snakemake prints plain parameters."""
    return SecretStr(place) if is_address(place) else None


@functools.cache
def files_of_folder(place, chosen):
    """Return the files that are read of a folder. As parameters, their content counts."""
    return chosen(Path(place)) if not is_address(place) and Path(place).is_dir() else []


def tool_of(analyzer):
    """Return the file which shows that the analyzer's tool is installed, if it has one."""
    if analyzer in registry.SCANNERS:
        return SCANNER_NOTE.format(analyzer=analyzer)
    return f"resources/cache/tools/{analyzer}.installed" if PER_FILE[analyzer].environment else []


def arguments_of(analyzer):
    noted = {"noted": tool_of(analyzer)} if analyzer in registry.SCANNERS else {}
    return PER_FILE[analyzer].arguments(STUDY.keys_of(analyzer)) | noted


def from_squad(analyzer):
    """Return the file with SQuaD's values of the releases, if those replace the analyzer's own."""
    is_taken = STUDY.evolution and analyzer in STUDY.squad.tables
    return f"{PROJECT}/squad/{analyzer}.parquet" if is_taken else []


@functools.cache
def wait_for(planning):
    """Raise until the checkpoint has run. Asking anew would list all projects for each job."""
    planning.get()


def read_plan(file):
    """Return an output of the checkpoint `plan`. It is parsed once, though many jobs ask."""
    wait_for(checkpoints.plan)
    return parsed(file, Path(file).stat().st_mtime_ns)


@functools.cache
def parsed(file, written):
    return json.loads(Path(file).read_bytes())


def keys_of(wildcards):
    """Return the keys of the model's attempts in the project, by issue."""
    return read_plan(KEYS.format(project=wildcards.project))[wildcards.model]


def plan_of(wildcards):
    """Return the `digest` of those keys, and their `batches`: None if each attempt is a job."""
    return read_plan(OUTLINE)["projects"][wildcards.project][wildcards.model]


def if_open(batch_for, amount, otherwise):
    """Return a served batch's need of a resource. If the ledger holds it all, no server starts."""
    return lambda w: amount(STUDY.served[w.model]) if batch_for(w)["open"] else otherwise


def served_threads(batch_for):
    return if_open(batch_for, lambda serve: serve.cpus, 1)


def served_needs(batch_for):
    """Return the resources of a job that holds a model's server, given how to find its batch."""
    gb = if_open(batch_for, lambda serve: serve.memory_gb, 2)
    return needs(gb, if_open(batch_for, lambda serve: 60 * serve.hours, 15)) | {
        "nodes": 1,  # or SLURM may spread the GPUs over several
        "gpu": if_open(batch_for, lambda serve: serve.gpus or None, None),
        "attempts": lambda wildcards: STUDY.served[wildcards.model].at_once,
    }
