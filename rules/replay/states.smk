# On request: the states to analyse elsewhere, for a tool whose exports are imported.

STATES = f"{PROJECT}/states.csv"


rule list_states:
    input:
        store=STORE,
        tasks=TASKS,
        tags=TAGS,
        patches=per_author(PATCHES),
    output:
        STATES,
    resources:
        **needs(gb=4, minutes=60),
    params:
        authors=STUDY.authors,
        roles=roles_of,
    message:
        "{wildcards.project}: listing the states in {output}"
    script:
        "../../scripts/replay/list_states.py"


rule unpack_state:
    input:
        **rules.list_states.input,
        states=STATES,
    output:
        directory(f"{PROJECT}/states/{{state,[0-9a-f]+}}"),
    resources:
        **needs(gb=2, minutes=15),
    params:
        **rules.list_states.params,
    message:
        "Writing {output}"
    script:
        "../../scripts/replay/unpack_state.py"


rule states:
    input:
        every(STATES),
    message:
        "The states are listed in {input}"
