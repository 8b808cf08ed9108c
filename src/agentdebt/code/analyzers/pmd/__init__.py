"""The analyzer `pmd`, which counts the rule violations that PMD finds."""
