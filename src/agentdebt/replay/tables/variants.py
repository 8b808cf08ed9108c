"""The values of the column `variant`, and how each departs from the registered analysis."""

REGISTERED = "registered"
NEAR_COPY = 0.8  # the similarity to the human's patch from which a patch counts as one

VARIANTS = {
    REGISTERED: "As registered",
    "by_lines": "Broken files scored by their changed lines, and modules told apart",
    "applied_only": "Empty, broken and unappliable patches left out",
    "with_empty": "Empty patches counted, as measured",
    "with_unusable": "Empty patches counted, and broken and unappliable ones as no change",
    "changes_production": "Only patches that change production code",
    "single_commit": "Only issues that one commit fixed",
    "without_leaks": "Without issues that quote the fix or were opened after it began",
    "without_copies": "Without near-copies of the human's patch",
    "compiling": "Only patches known to compile",
    "passing": "Only patches known to pass their tests",
    "per_changed_line": "Each change divided by its patch's changed lines",
    "per_kloc": "Each change divided by the base's thousands of lines of code",
    "weighted": "Each sampled task's difference multiplied by its sampling weight",
    "task_window": "Slopes over the releases that have tasks",
    "theil_sen": "Theil-Sen slopes",
    "mixed_model": "The mixed model of all releases",
}
