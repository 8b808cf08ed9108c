"""The command `pairs`, which assesses the four build-verify pairs of one change."""

import json
from pathlib import Path
from typing import Annotated

import typer

from agentdebt.core.runtime.user_messages import UserError, exit_on_user_error
from agentdebt.study.load import load_study


def pairs(
    revisions: Annotated[str, typer.Argument(metavar="BASE..HEAD", help="Such as main..topic.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    repository: Annotated[Path, typer.Option(help="A clone, or a folder in it.")] = Path(),
    study: Annotated[
        Path | None, typer.Option(help="Ask this study's `field.judge`, within its budget.")
    ] = None,
    pay_again: Annotated[
        bool, typer.Option("--pay-again", help="Ask anew after a failure or a changed setting.")
    ] = False,
) -> None:
    """Show whether a change comes with evidence that it was checked.

    Rules decide this, unless --study names a study with a judge.
    """
    from agentdebt.core.llm.asking import Asker
    from agentdebt.field.pairs.judge import fits_the_schema
    from agentdebt.field.pairs.single import assess_change
    from agentdebt.field.pairs.tables import PAIRS

    with exit_on_user_error():
        asker = None
        if study:
            loaded = load_study(study)
            if not (loaded.field and loaded.field.judge):
                raise UserError(f"{study} has no `field.judge`; add one, or leave out --study")
            paying = "again" if pay_again else "once", "--pay-again"
            # The default ledger is in the folder of a run, and this is called in a clone.
            ledger = loaded.ledger if loaded.ledger.exists() else study.parent / loaded.ledger
            asker = Asker(loaded.field.judge, ledger, loaded.budget, fits_the_schema, *paying)
        found = assess_change(repository, revisions, asker)
    if as_json:
        print(json.dumps(found, indent=2))
        return
    for name, own in found.items():
        notes = [f"by {own['decided_by']}", *(n for n in ("truncated", "overruled") if own.get(n))]
        print(f"{PAIRS[name].label}: {own['state'] or own['missing']} ({', '.join(notes)})")
        for words in own["evidence"]:
            print(f"  {words if words.isprintable() else ascii(words)}")
    print("No rater has checked these states; see the manual on calibration.")
