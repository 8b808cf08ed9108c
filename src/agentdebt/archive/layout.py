"""Where things lie in an archive, and which of a study's tables a replication takes as given."""

from collections.abc import Collection

from agentdebt.study.schema import Study
from agentdebt.study.tables import TableFile, setting

# Raise it when an earlier agentdebt could misread an archive.
FORMAT = 1

MANIFEST = "manifest.json"
DICTIONARY = "DICTIONARY.md"
METRICS = "METRICS.md"
ZENODO = ".zenodo.json"
STUDY = "study.yaml"
FROZEN = "study.frozen.json"
PROMPT = "inputs/prompt.yaml"
LABELS = "inputs/labels"
PACK = "git/{project}.pack"
HISTORY = "git/{project}.csv"
ATTEMPTS = "attempts/{project}/{model}.zip"
CHAINED_ATTEMPTS = "attempts/{project}/chained/{model}.zip"
# Beside an unpacked archive: the catalogue without the metrics that were added after it was made.
CATALOGUE = "metrics.csv"


def is_given(file: TableFile, study: Study, taken: Collection[str]) -> bool:
    """Return whether a replication copies the file. It cannot run the analyzers in `taken`."""
    return not setting(study, file.table.recomputed) or file.names.get("analyzer") in taken
