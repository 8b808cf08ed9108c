"""Score the models' comments, compare the routings, and check the scores against raters."""

from agentdebt.core.runtime.jobs import job
from agentdebt.review import tables as tables
from agentdebt.review.evaluation.policies import compare_policies
from agentdebt.review.evaluation.quality import quality, scores, with_cases
from agentdebt.review.evaluation.raters import agreement_rows, rated_rows

given, params, output = snakemake.input, snakemake.params, snakemake.output
with job(snakemake):
    cases, rows = {row["id"]: row for row in tables.CASES.rows(given.cases)}, []
    for at, (file, names) in enumerate(tables.ANSWERS.locate(given.answers)):
        judged = tables.JUDGED.rows(given.judged[at]) if given.judged else []
        run = {"model": names["model"], "k": int(names["k"])}
        rows += [run | row for row in scores(cases, tables.ANSWERS.rows(file), judged)]
    tables.SCORES.write(rows, output.scores)

    scored = tables.SCORES.frame(output.scores)
    frame = with_cases(scored, tables.CASES.frame(given.cases))
    tables.QUALITY.write(quality(frame, params.alpha), output.quality)
    metrics = tables.METRICS if given.judged else tables.METRICS[1:]
    each = (compare_policies(frame, own, params.routes, params.k, params.alpha) for own in metrics)
    tables.ROUTING.write((row for own in each for row in own), output.routing)

    ratings = tables.RATINGS.gather(given.ratings)
    tables.AGREEMENT.write(agreement_rows(ratings, scored), output.agreement)
    tables.RATED.write(rated_rows(ratings), output.rated)
