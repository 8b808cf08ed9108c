"""Finished attempts as SWE-bench predictions."""

from agentdebt.core.git.apply import UnappliableError, apply_exactly, apply_patch
from agentdebt.core.git.command import GitError
from agentdebt.core.git.diffs import FILE_START
from agentdebt.core.git.patch_encoding import is_utf8
from agentdebt.core.git.store import Store
from agentdebt.core.ledger.attempts import PATCH, AttemptLedger
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.replay.attempts.plan import PlannedAttempt

_ALL_AS_BINARY = ("-c", "diff.default.binary=true")


def prediction(ledger: AttemptLedger, store: Store, attempt: PlannedAttempt) -> dict[str, str]:
    """Return the attempt as a prediction, after checking that its patch gives the agent's tree."""
    entry = ledger.summary(attempt.key)
    base = entry["terms"]["base_tree"]
    try:
        patch = _as_text(store, base, ledger.read(attempt.key, PATCH))
        tree = apply_patch(store, base, patch.encode()).tree
    except (GitError, UnappliableError, UnicodeDecodeError):
        tree = None
    if tree != entry["tree"]:
        raise UserError(
            f"{attempt.model}'s patch for {attempt.project} {attempt.issue} does not give the tree "
            f"that the agent left, so nothing is exported; it is in {ledger.file(attempt.key)}"
        )
    return {"instance_id": attempt.issue, "model_name_or_path": attempt.model, "model_patch": patch}


def _as_text(store: Store, base: str, patch: bytes) -> str:
    """Return the patch as text.

    JSON holds only Unicode, so a file's part that is not UTF-8 becomes a binary patch.
    """
    if is_utf8(patch):
        return patch.decode()
    trees = base, apply_exactly(store, base, patch)
    binary = store.git(*_ALL_AS_BINARY, "diff-tree", "-r", "--binary", "--full-index", *trees)
    parts = zip(FILE_START.split(patch), FILE_START.split(binary), strict=True)
    return b"".join(plain if is_utf8(plain) else packed for plain, packed in parts).decode()
