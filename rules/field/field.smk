# The Field study: pull requests in the wild. No rule here needs one of Replay's.

FIELD = STUDY.field
FIELD_PARTS = FIELD.parts if FIELD else {}
FIELD_PART = "results/field/parts/{part}"
FIELD_TABLES = ("repositories", "attrition", "summary", "tests", "balance")
FIELD_FETCHED = "resources/cache/field/fetched/{part}"
AIDEV_DOWNLOADED = "resources/cache/field/aidev.downloaded"
AIDEV_INDEX = "resources/cache/field/aidev.sqlite"


wildcard_constraints:
    part=one_of(FIELD_PARTS),


def field_downloads():
    parts = [part for part in FIELD_PARTS if FIELD.fetched_for(part)]
    return expand(FIELD_FETCHED, part=parts) + aidev_download()


def aidev_download():
    return [AIDEV_DOWNLOADED] if FIELD and FIELD.aidev and is_address(FIELD.aidev) else []


def aidev_state(wildcards):
    if aidev_download():
        return str(latest_snapshot(STUDY.ledger, FIELD.aidev))
    return sorted(Path(FIELD.aidev).glob("*.*"))


def part_settings(wildcards):
    return {
        "part": FIELD_PARTS[wildcards.part],
        "sources": FIELD.sources,
        "ledger": str(STUDY.ledger),
    }


def part_snapshots(wildcards):
    """A refresh changes them."""
    return [str(latest_snapshot(STUDY.ledger, own)) for own in FIELD.fetched_for(wildcards.part)]


def part_refs(wildcards):
    """Of the user's own clones, whose folders' dates say nothing."""
    clones = FIELD.local_clones(wildcards.part)
    return [fingerprint(clone) for clone in clones if not STUDY.generates(clone)]


def part_inputs(wildcards):
    return {
        "aidev": AIDEV_INDEX if FIELD.aidev else [],
        "fetched": FIELD_FETCHED.format(**wildcards) if FIELD.fetched_for(wildcards.part) else [],
        "generated": [
            generated(own) for own in FIELD.local_clones(wildcards.part) if generated(own)
        ],
    }


def field_results(wildcards, report=True):
    if not FIELD:
        with user_messages.exit_on_user_error():
            raise user_messages.UserError(f"{STUDY_FILE} has no section `field`; add one")
    # The whole report has the pairs too, and this target pays for nothing.
    is_whole = report and not (STUDY.projects or STUDY.review or FIELD.judge)
    return ["results/field.html", *(pairs_results(wildcards) if is_whole else [])]


rule field:
    input:
        field_results,
    message:
        "The Field study is up to date"


if FIELD:

    rule field_download:
        output:
            touch(AIDEV_DOWNLOADED),
        localrule: True
        resources:
            **needs(gb=2, minutes=120),
        params:
            place=lambda _: FIELD.aidev,
            ledger=lambda _: str(STUDY.ledger),
            state=aidev_state,
        message:
            "Downloading AIDev"
        script:
            "../../scripts/field/field_download.py"

    rule field_index:
        input:
            aidev_download(),
        output:
            AIDEV_INDEX,
        localrule: True
        resources:
            **needs(gb=8, minutes=120),
        params:
            place=lambda _: FIELD.aidev,
            ledger=lambda _: str(STUDY.ledger),
            date_order=FIELD.date_order,
            state=aidev_state,
        message:
            "Reading AIDev's tables"
        script:
            "../../scripts/field/field_index.py"

    rule field_fetch:
        input:
            aidev=AIDEV_INDEX if FIELD.aidev else [],
        output:
            touch(FIELD_FETCHED),
        localrule: True
        resources:
            **needs(gb=4, minutes=1440),
        params:
            settings=part_settings,
            snapshots=part_snapshots,
        message:
            "{wildcards.part}: fetching histories and pull requests"
        script:
            "../../scripts/field/field_fetch.py"

    rule field_measure:
        input:
            unpack(part_inputs),
        output:
            pull_requests=f"{FIELD_PART}/pull_requests.parquet",
            smells=f"{FIELD_PART}/smells.parquet",
            repositories=f"{FIELD_PART}/repositories.parquet",
        resources:
            **needs(gb=4, minutes=240),
        params:
            settings=part_settings,
            snapshots=part_snapshots,
            refs=part_refs,
        message:
            "{wildcards.part}: measuring pull requests"
        script:
            "../../scripts/field/field_measure.py"

    rule field_compare:
        input:
            **{n: expand(file, part=FIELD_PARTS) for n, file in rules.field_measure.output.items()},
        output:
            **{name: f"results/field/{name}.csv" for name in FIELD_TABLES},
            pull_requests="results/field/pull_requests.parquet",
            smells="results/field/smells.parquet",
        resources:
            **needs(gb=4, minutes=60),
        params:
            reference=FIELD.reference,
            baseline=FIELD.baseline,
            seed=FIELD.seed,
            alpha=STUDY.alpha,
        message:
            "Comparing the cohorts of pull requests"
        script:
            "../../scripts/field/field_compare.py"

    rule field_report:
        input:
            **rules.field_compare.output,
        output:
            section="results/field/section.html",
            figures=gathered("results/field/figures", "svg|pdf", "Field: figures", "part"),
            paper=gathered("results/field/paper", "csv|tex", "Field: tables", "part"),
        resources:
            **needs(gb=4, minutes=15),
        params:
            study=STUDY.model_dump(include={"title", "alpha"})
            | {"reference": FIELD.reference, "window": FIELD.window},
        message:
            "Writing the Field study's report"
        script:
            "../../scripts/field/field_report.py"
