# The target `fetch`, and a plain refusal for the targets of a study that is not configured.

from agentdebt.core.runtime import user_messages


# After this, no job needs the internet, unless a model's endpoint lies there.
rule fetch:
    input:
        FETCHED,
    message:
        "All is fetched"


def refusal(section):
    """Return an input function that says why the section's targets cannot be made."""

    def refuse(wildcards):
        with user_messages.exit_on_user_error():
            raise user_messages.UserError(f"{STUDY_FILE} has no section `{section}`; add one")

    return refuse


for section, targets in {"field": ["field", "pairs"], "review": ["review", "reviewer"]}.items():
    for target in [] if getattr(STUDY, section) else targets:

        rule:
            name:
                target
            input:
                refusal(section),
