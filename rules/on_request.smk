# Files about one issue, made only when they are named as targets.


rule attempt:
    input:
        store=STORE,
        tasks=TASKS,
        patches=PATCHES,
    output:
        diff=f"{PROJECT}/attempts/{{issue}}/{{model}}/patch.diff",
        summary=f"{PROJECT}/attempts/{{issue}}/{{model}}/attempt.json",
    message:
        "Writing {output.diff}"
    script:
        "../scripts/attempt.py"


rule ast:
    input:
        **rules.attempt.input,
    output:
        f"{PROJECT}/asts/{{issue}}/{{model}}.json",
    params:
        roles=roles_of,
    message:
        "Writing {output}"
    script:
        "../scripts/declarations.py"
