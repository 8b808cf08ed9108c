"""A patch that differs from the human's fix only in its spacing."""

from agentdebt.core.git.index import edited_tree
from agentdebt.replay.chains.landings import production_changes


def respaced(sources, task):
    """The tree of the fix, with a space at the end of each line that it adds to production code.

    A file is left as it is if that would alter its tokens, as it does inside a long string.
    """
    store, entries = sources.store, []
    for before, after in production_changes(sources, task["base_tree"], task["human_tree"]):
        if after:
            known = set(sources.read(before.blob).splitlines()) if before else set()
            text = sources.read(after.blob)
            spaced = b"".join(_spaced(line, known) for line in text.splitlines(keepends=True))
            if sources.language.tokens(spaced) == sources.language.tokens(text):
                entries.append((b"100644", store.write(spaced), after.path.encode()))
    return edited_tree(store, task["human_tree"], entries)


def _spaced(line, known):
    code = line.rstrip(b"\r\n")
    stays = code in known or not code.strip() or code.endswith(b"\\")
    return line if stays else code + b" " + line[len(code) :]
