"""The scale on which the judge and raters score a comment."""

RUBRIC = {
    range(10, 11): "it names the very issue, and gives a correct fix",
    range(8, 10): "it is technically correct, with small flaws of tone or detail",
    range(5, 8): "it finds the topic, but its solution is incomplete",
    range(1, 5): "it misses the issue, or invents something",
    range(1): "it is factually wrong, or empty",
}
SCALE = [
    f"{scores[0]}{f' to {scores[-1]}' * (len(scores) > 1)}: {meaning}."
    for scores, meaning in RUBRIC.items()
]
