# From a repository and its issues to tasks.

CLONE = "resources/cache/clones/{digest}.git"


def digest_of(address):
    """The name of its clone. `agentdebt refresh` changes it, to fetch the history anew."""
    digest = hashlib.sha256(address.encode()).hexdigest()[:16]
    edition = latest_snapshot(STUDY.ledger, address).name
    return digest if edition == "1" else f"{digest}-{edition}"


ADDRESSES = {digest_of(p.repository): p.repository for p in STUDY.projects.values()}


def clone_of(wildcards):
    repository = project_of(wildcards).repository
    return CLONE.format(digest=digest_of(repository)) if is_address(repository) else repository


def clone_to_make(wildcards):
    """A user's own clone is no input: its folder's date says nothing of its history."""
    repository = project_of(wildcards).repository
    return clone_of(wildcards) if is_address(repository) else generated(repository)


def clone_state(wildcards):
    refs = None if clone_to_make(wildcards) else fingerprint(Path(clone_of(wildcards)))
    return {"path": clone_of(wildcards), "refs": refs}


rule clone:
    output:
        directory(CLONE),
    resources:
        **needs(gb=4, minutes=120),
    params:
        address=lambda wildcards: ADDRESSES[wildcards.digest],
    message:
        "Cloning into {output}"
    script:
        "../../scripts/replay/clone.py"


rule store:
    input:
        clone=clone_to_make,
    output:
        directory(STORE),
    group:
        "mining"
    resources:
        **needs(gb=2, minutes=15),
    params:
        clone=clone_state,
    message:
        "{wildcards.project}: opening the repository"
    script:
        "../../scripts/replay/store.py"


rule links:
    input:
        store=STORE,
        reported=REPORTED,
    output:
        issues=f"{PROJECT}/issues.parquet",
        links=f"{PROJECT}/links.parquet",
        set_aside=f"{PROJECT}/set_aside.parquet",
    group:
        "mining"
    resources:
        **needs(gb=2, minutes=20),
    params:
        names=lambda wildcards: [wildcards.project, *project_of(wildcards).own_names],
        roles=roles_of,
    message:
        "{wildcards.project}: linking issues to commits"
    script:
        "../../scripts/replay/links.py"


rule tags:
    input:
        store=STORE,
    output:
        TAGS,
    group:
        "mining"
    resources:
        **needs(gb=2, minutes=15),
    params:
        cutoff=str(STUDY.cutoff or ""),
        releases=lambda wildcards: project_of(wildcards).releases.model_dump(mode="json"),
        table=lambda wildcards: project_of(wildcards).releases.file,
    message:
        "{wildcards.project}: finding releases"
    script:
        "../../scripts/replay/tags.py"


rule tasks:
    input:
        **rules.links.output,
        store=STORE,
        tags=TAGS,
    output:
        tasks=f"{PROJECT}/population.parquet" if STUDY.sample else TASKS,
        commits=f"{PROJECT}/commits.parquet",
    group:
        "mining"
    resources:
        **needs(gb=4, minutes=60),
    params:
        cutoff=str(STUDY.cutoff or ""),
        is_cutoff_chosen="cutoff" in STUDY.model_fields_set,
        roles=roles_of,
    message:
        "{wildcards.project}: building tasks"
    script:
        "../../scripts/replay/tasks.py"
