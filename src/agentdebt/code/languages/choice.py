"""Which language a project has. Its store records that, so every stage that has one knows."""

from collections.abc import Iterable
from pathlib import Path

from agentdebt.code.languages import registry
from agentdebt.code.languages.language import Language
from agentdebt.core.git.store import Store

_SETTING = "agentdebt.language"


def most_of(store: Store) -> Language:
    """Return the language in which most bytes of the mainline's source are written."""
    return max(registry.LANGUAGES, key=lambda language: source_bytes(store, "HEAD", language))


def source_bytes(store: Store, tree: str, language: Language) -> int:
    """Return the size of a tree's distinct files in a language."""
    return sum(store.sizes(file.blob for file in store.files(tree, *language.suffixes)).values())


def record(store: Store, given: str | None) -> None:
    """Record the language that the study file gives, or else that of most of the source."""
    store.git("config", _SETTING, given or registry.key_of(most_of(store)))


def language_in(store: Store) -> Language:
    """Return the language that a store records, or the first one if it records none."""
    default = registry.key_of(registry.DEFAULT)
    return registry.named(store.git("config", "--default", default, _SETTING).decode().strip())


def languages_of(stores: Iterable[str | Path]) -> list[str]:
    """Return the language of each of these stores, as the study file spells it."""
    return [registry.key_of(language_in(Store(path))) for path in stores]
