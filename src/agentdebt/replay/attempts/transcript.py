"""An attempt's requests and replies, written down as they happen.

After a failure, an agent that starts over gets the same replies for as long as it sends the same
requests. So an attempt goes on where it stopped, and what was paid for is not paid for again.
"""

import json
from dataclasses import asdict
from itertools import takewhile
from pathlib import Path

from agentdebt.core.llm.reply import Json, Reply, TokenUsage


class Transcript:
    """An attempt's file of exchanges, with the totals of those that this try has made."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self.size = self._size_before_last = 0  # in bytes
        self._previous: Json = {"messages": []}
        self.requests = 0
        self.usage = TokenUsage()
        self.last: Reply | None = None
        self.recalled_seconds = 0.0  # what the recalled replies took when they were made
        file.touch()

    def recall(self, request: Json) -> Reply | None:
        """Return an earlier try's next reply, if that try sent this same request."""
        with self._file.open("rb") as stream:
            stream.seek(self.size)
            line = stream.readline()
        try:
            earlier = json.loads(line[: line.index(b"\n")])
        except ValueError:  # The end, or a line that a killed job left unfinished.
            return None
        reply = Reply(**earlier["reply"])
        if earlier["request"] != self._new_in(request) or reply.cut_off:
            return None
        self.recalled_seconds += earlier["seconds"]
        self._count(request, reply, line)
        return reply

    def add(self, request: Json, reply: Reply, seconds: float) -> None:
        """Record a new exchange, in place of whatever an earlier try did from here on."""
        exchange = {"request": self._new_in(request), "reply": asdict(reply), "seconds": seconds}
        line = json.dumps(exchange).encode() + b"\n"
        self.drop_unrecalled()
        with self._file.open("ab") as stream:
            stream.write(line)
        self._count(request, reply, line)

    def drop_unrecalled(self) -> None:
        """Delete the exchanges of an earlier try that this one has not repeated."""
        with self._file.open("ab") as stream:
            stream.truncate(self.size)

    def forget_last_reply(self) -> None:
        """Delete the last reply, which would cause the same failure on every run."""
        if self.size == self._file.stat().st_size:  # An earlier try got past any other.
            self.size = self._size_before_last
            self.drop_unrecalled()

    def _count(self, request: Json, reply: Reply, line: bytes) -> None:
        self._previous, self.last = request, reply
        self._size_before_last, self.size = self.size, self.size + len(line)
        self.requests += 1
        self.usage = self.usage.plus(reply.used(request))

    def _new_in(self, request: Json) -> Json:
        """Return what the request adds to the one before it. A field that it drops is null."""
        before, messages = self._previous, request["messages"]
        pairs = zip(before["messages"], messages, strict=False)
        kept = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
        changed = {n: request.get(n) for n in before | request if request.get(n) != before.get(n)}
        return changed | {"kept_messages": kept, "messages": messages[kept:]}
