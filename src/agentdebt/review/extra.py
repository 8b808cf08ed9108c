"""Checking that the packages which only Review needs are installed."""

from importlib.util import find_spec

from agentdebt.core.runtime.user_messages import UserError

_MODULES = (
    *("huggingface_hub", "onnxruntime", "qdrant_client", "rouge_score", "sacrebleu", "sklearn"),
    *("tokenizers", "unidiff"),
)


def require_extra() -> None:
    if missing := [name for name in _MODULES if not find_spec(name)]:
        raise UserError(
            f"Review needs {', '.join(missing)}; in agentdebt's folder, install its extra with "
            '`pip install -c requirements-dev.lock ".[review]"`'
        )
