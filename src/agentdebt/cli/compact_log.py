"""Snakemake, with a line for each job in place of seven, and a failure's cause as the last one.

Its log file keeps every message. Whatever is not known here to be routine is shown unchanged.
"""

import io
import logging
import re
import sys
import time
from contextlib import redirect_stderr
from typing import Any

_ROUTINE_EVENTS = {"workflow_started", "resources_info", "job_started", "group_info"}
_ROUTINE = re.compile(
    r"Assuming unrestricted|Using shell:|Select jobs to execute|Touching output file|"
    r"DAG of jobs will be updated|Updating checkpoint|Removing (temporary )?output|"
    r"Shutting down|Complete log|Elapsed time|WorkflowError:\nAt least one job did not|"
    # With these statuses a script has said why, or was interrupted.
    r"RuleException:\nCalledProcessError .*\n.*/\.snakemake/scripts/.* "
    r"(status 1|status 130|<Signals.SIGINT: 2>)\.$"
)
_INTERRUPTED = "Terminating processes on user request"
_REWORDED = {
    "Building DAG of jobs": "Finding what is due",
    _INTERRUPTED: "Stopping. The same command goes on from here",
    "Exiting because a job execution failed": "The run failed. Its full log is in .snakemake/log/",
}


class Digest(logging.Formatter):
    """An empty text stands for a message that is left out."""

    def __init__(self, full: logging.Formatter) -> None:
        super().__init__()
        self._full = full
        self._running: dict[int, str] = {}
        self._done = self._total = 0
        self._is_interrupted = False

    def format(self, record: logging.LogRecord) -> str:
        fields = vars(record)
        match fields.get("event"):
            case "run_info":
                self._total = fields["stats"]["total"]
            case "progress":
                self._done, self._total = fields["done"], fields["total"]
                return f"{time.strftime('%X')} Done" if self._done == self._total else ""
            case "job_info":
                return self._started(fields)
            case "job_finished":
                self._running.pop(fields["job_id"], None)
            case "group_error":  # Its jobs follow, without the cluster's log.
                return "\n".join(f"A group of jobs failed; log: {f}" for f in fields["aux_logs"])
            case "job_error":
                return "" if self._is_interrupted else self._failed(fields)
            case event if event not in _ROUTINE_EVENTS:
                return self._other(self._full.format(record))
        return ""

    def _started(self, job: dict[str, Any]) -> str:
        self._running[job["jobid"]] = message = job["rule_msg"] or job["rule_name"]
        number = self._done + len(self._running)
        total = str(max(self._total, number))  # A checkpoint adds jobs before it counts them.
        return f"{time.strftime('%X')} [{number:>{len(total)}}/{total}] {message}"

    def _failed(self, job: dict[str, Any]) -> str:
        message = self._running.pop(job["jobid"], job["rule_name"])
        details = [job["rule_msg"], *(f"log: {file}" for file in job["log"])]  # a cluster's
        return "\n  ".join([f"{time.strftime('%X')} FAILED {message}", *filter(None, details)])

    def _other(self, text: str) -> str:
        self._is_interrupted |= text.startswith(_INTERRUPTED)
        if _ROUTINE.match(text):
            return ""
        return next((new for old, new in _REWORDED.items() if text.startswith(old)), text)


class _Terminal(logging.StreamHandler):  # type: ignore[type-arg]
    def emit(self, record: logging.LogRecord) -> None:
        if text := self.format(record):
            self.stream.write(f"{text}\n")
            self.flush()


def main() -> None:
    from snakemake import api, cli

    class Manager(api.LoggerManager):  # type: ignore[misc]
        def _default_streamhandler(self) -> logging.Handler:
            full: logging.StreamHandler[Any] = super()._default_streamhandler()
            if self.settings.dryrun or self.settings.verbose:
                return full
            brief = _Terminal(full.stream)
            brief.addFilter(self._default_filter())
            brief.setFormatter(Digest(self._default_formatter()))
            return brief

    def parse_args(argv: Any, parse: Any = cli.parse_args) -> Any:
        """It prints which profiles it has found, even under `--quiet`."""
        said = io.StringIO()
        try:
            with redirect_stderr(said):
                return parse(argv)
        finally:
            sys.stderr.write(
                re.sub(r"(?m)^Using workflow specific profile .*\n", "", said.getvalue())
            )

    api.LoggerManager, cli.parse_args = Manager, parse_args
    cli.main()


if __name__ == "__main__":
    main()
