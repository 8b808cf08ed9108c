"""The checks that the Review study's encoder and models answer."""

from collections.abc import Iterator

from agentdebt.cli.checks.diagnosis import Diagnosis, Health, check
from agentdebt.cli.checks.judge import try_asked
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.review.extra import require_extra
from agentdebt.study.schema import Study


def check_review(study: Study, seconds: int) -> Iterator[Diagnosis]:
    """Check the encoder, and send one tiny request to each of Review's models."""
    assert study.review
    try:
        require_extra()
    except UserError as error:
        yield Diagnosis("review", Health.FAILED, str(error))
        return
    from agentdebt.review.comment import Comment
    from agentdebt.review.encoder import Encoder
    from agentdebt.review.evaluation.judge import is_verdict, judge_request
    from agentdebt.review.prompt import is_remark, prompt_for
    from agentdebt.review.routing import Context

    folder, case = study.review.encoder, Comment("a.py", "@@ -1 +1 @@\n-n = 1\n+n = 2", "Why 2?")
    yield check("encoder", lambda: f"it gives {len(Encoder(folder).embed(case.hunk))} dimensions")
    for key, model in study.review.asked.items():
        if model is study.review.judge:
            request, fits = judge_request(case.row, "Name this number.", model), is_verdict
        else:
            request, fits = prompt_for(case, Context(), model).request, is_remark
        yield check(f"review.{key}", try_asked, model, request, fits, study, seconds)
