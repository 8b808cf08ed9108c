# What runs where Snakemake does: the steps that need the internet, and those of a moment.
# A rule that only some studies have says so itself.


localrules:
    clone,
    download,
    tracker,
    install_agents,
    scanner,
    setup,


# After this, no job needs the internet, unless a model's endpoint lies there.
rule fetch:
    input:
        [CLONE.format(digest=digest) for digest, place in ADDRESSES.items() if is_address(place)],
        [DOWNLOAD.format(export=name) for name, e in ISSUE_FILES.items() if is_address(e.file)],
        [
            REPORTED.format(project=name)
            for name, project in STUDY.projects.items()
            if not isinstance(project.issues, IssuesFile)
        ],
        field_downloads(),
        REVIEW_FETCHED if REVIEW else [],
        INSTALLED if STUDY.projects else [],
        rules.install_agents.output if STUDY.live else [],
        expand(rules.scanner.output, analyzer=STUDY.scanners),
    message:
        "All is fetched"
