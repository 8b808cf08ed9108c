"""Telling whether a study's model is the agent that made attempts in the ledger, or another.

An attempt's terms hold the agent's kind, and no name, place or file, so that renaming and moving
are free. Agents of one kind are therefore numbered, and any number but the first is a term too.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from agentdebt.core.ledger.attempts import AttemptLedger, key_of
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.replay.attempts.agent_notes import Agents, Guise, Note
from agentdebt.replay.attempts.config import CommandModel, LiveModel
from agentdebt.replay.attempts.contents import mounts_digest, settings_digest, weights_digest
from agentdebt.replay.authors import split_repetition

KIND = "agent", "model", "command", "agent_version"  # of the terms
NUMBER = "agent_number"
_PARTS = {
    "files": "the files in `mounts`",
    "server": "`serve.command` or `serve.flags`",
    "weights": "the files of the weights",
    "settings": "the files or variables that `serve` names",
}


def kind_of(terms: Mapping[str, Any]) -> str:
    return key_of({name: terms[name] for name in KIND})


def guise_of(name: str, model: LiveModel) -> Guise:
    """Return how the model stands now, for which its files are read."""
    files = mounts_digest(model.mounts if isinstance(model, CommandModel) else {})
    if not model.serve:
        return Guise(name, key_of({"endpoint": model.endpoint}), files, None, None, None)
    command = f"{model.serve.command} {model.serve.flags}"
    server = key_of({"words": command.split()})
    weights = weights_digest(f"{command} {model.model}")
    return Guise(name, None, files, server, weights, settings_digest(command))


def differences(guise: Guise, earlier: Collection[Guise]) -> list[str]:
    """Name what makes it doubtful that it is the agent that had those guises."""
    seen = {part: {getattr(other, part) for other in earlier} for part in Guise._fields}
    found = [
        words
        for part, words in _PARTS.items()
        if getattr(guise, part) not in seen[part] | {None} and seen[part] != {None}
    ]
    if guise.name not in seen["name"] and guise.endpoint not in seen["endpoint"]:
        found.append("both the name and the endpoint")
    return found


class Census:
    """Counts a ledger's attempts by agent. That reads them all, so it is done only if need be."""

    def __init__(self, ledger: Path) -> None:
        self.ledger = ledger

    def of(self, kind: str) -> dict[int, Counter[str]]:
        """Count that kind's attempts by the agent's number, and then by the name that it had."""
        return self._counts.get(kind, {})

    @cached_property
    def _counts(self) -> dict[str, dict[int, Counter[str]]]:
        counts: dict[str, dict[int, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
        for entry in AttemptLedger(self.ledger).paid_for():
            terms, name = entry["terms"], split_repetition(entry["model"])[0]
            counts[kind_of(terms)][terms.get(NUMBER, 1)][name] += 1
        return counts


class Kin:
    """A study's models of one kind, and the agents of that kind that the ledger knows."""

    def __init__(self, census: Census, kind: str, guises: Collection[Guise]) -> None:
        self._census, self._kind, self._guises = census, kind, guises
        self._agents = Agents(census.ledger, kind)

    def numbers(self) -> dict[str, int]:
        """Give each model its agent's number. Where that is in doubt, raise the question."""
        notes = self._agents.notes()
        names = {guise.name for guise in notes}
        if len(self._guises) > 1 and not notes:
            names = {name for own in self._census.of(self._kind).values() for name in own}
        numbers: dict[str, int] = {}
        # No two are the same agent, so those with the better claim choose first.
        for guise in sorted(self._guises, key=lambda g: (g not in notes, g.name not in names)):
            numbers[guise.name] = self._number(guise, notes, set(numbers.values()))
        return numbers

    def remember(self) -> dict[str, int]:
        """Do the same, and note it, so that no other agent is given one of those numbers."""
        if not self._agents.notes().keys() >= set(self._guises):
            with self._agents.claim():
                notes, numbers = self._agents.notes(), self.numbers()
                for guise in set(self._guises) - notes.keys():
                    self._agents.add(guise, Note(numbers[guise.name]))
        return self.numbers()

    def answers(self) -> dict[str, int]:
        notes = self._agents.notes().items()
        return {g.name: note.number for g, note in notes if note.answer and g in self._guises}

    def answer(self, guise: Guise, answer: str) -> int:
        """Note that the model is `new`, the `same`, or the agent of that number, and return it."""
        with self._agents.claim():
            notes = self._agents.notes()
            before = notes.get(guise)
            if before and before.answer == answer:  # A script that repeats `new` must not pay.
                return before.number
            taken = {notes[g].number for g in self._guises if g != guise and g in notes}
            choices = self._census.of(self._kind).keys() - taken
            if answer == "new":
                number = self._fresh(notes, taken)
            elif answer == "same":
                choices -= {before.number} if before and before.answer == "new" else set()
                number = min(choices) if len(choices) == 1 else 0
            else:
                number = int(answer) if answer.isdecimal() else 0
            if answer != "new" and number not in choices:
                known = "".join(f"\n{self._describe(guise, notes, n)}" for n in sorted(choices))
                raise UserError(
                    f"answer `new`, or with one of these numbers:{known}"
                    if choices
                    else f"the ledger has no attempts that `{guise.name}` could have made"
                )
            self._agents.add(guise, Note(number, answer))
        return number

    def _number(self, guise: Guise, notes: Mapping[Guise, Note], taken: set[int]) -> int:
        if guise in notes and notes[guise].number not in taken:
            return notes[guise].number
        noted = {note.number for note in notes.values()} - taken
        alike = {n for n in noted if not differences(guise, _guises(notes, n))}
        # One model may have taken over an agent's name, and another its endpoint.
        rivals = (other for other in self._guises if other != guise and other not in notes)
        is_contested = any(not differences(g, _guises(notes, n)) for g in rivals for n in alike)
        if len(alike) == 1 and guise not in notes and not is_contested:
            return alike.pop()
        paid = {n: names for n, names in self._census.of(self._kind).items() if n not in taken}
        if not (paid or guise in notes):
            return self._fresh(notes, taken)
        if not notes:  # The first release kept none, and its attempts say only who made them.
            is_bare = not guise.server and guise.files == mounts_digest({})
            fitting = [n for n in paid if guise.name in paid[n]] or [n for n in paid if is_bare]
            if len(fitting) == 1:
                return fitting[0]
        raise UserError(self._question(guise, notes, sorted(paid)))

    def _fresh(self, notes: Mapping[Guise, Note], taken: set[int]) -> int:
        used = *taken, *self._census.of(self._kind), *(note.number for note in notes.values())
        return max(used, default=0) + 1

    def _question(self, guise: Guise, notes: Mapping[Guise, Note], paid: list[int]) -> str:
        command = f"  agentdebt identify STUDY.yaml {guise.name}"
        return "\n".join(
            [
                f"it is in doubt whether `{guise.name}` is an agent that the ledger knows:",
                *(self._describe(guise, notes, number) for number in paid),
                "Nothing is paid for or reused until you answer, once, with one of these:",
                *(
                    f"{command} {'same' if len(paid) == 1 else number:<4}  "
                    f"# it is agent {number}, and keeps those attempts"
                    for number in paid
                ),
                f"{command} new   # it is another, and pays for its own",
            ]
        )

    def _describe(self, guise: Guise, notes: Mapping[Guise, Note], number: int) -> str:
        names, earlier = self._census.of(self._kind)[number], _guises(notes, number)
        called = ", ".join(f"`{name}`" for name in sorted(names))
        if not earlier:
            how = "Its files and its server were not recorded"
        elif found := differences(guise, earlier):
            how = f"It differs in {', and in '.join(found)}"
        else:
            how = "It may have been renamed or moved"
        return f"  Agent {number} began {names.total():,} attempts as {called}. {how}."


def _guises(notes: Mapping[Guise, Note], number: int) -> list[Guise]:
    return [guise for guise, note in notes.items() if note.number == number]
