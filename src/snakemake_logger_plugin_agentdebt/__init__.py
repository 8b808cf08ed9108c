"""Snakemake's `--logger agentdebt`: a line for each job, in place of seven.

Snakemake's log file keeps every message. Whatever is not known here to be routine is shown
unchanged. This is a package of its own because Snakemake finds plugins by their names.
"""

import logging
import re
import sys
import time
from typing import Any

from snakemake_interface_logger_plugins.base import LogHandlerBase

_ROUTINE_EVENTS = {"workflow_started", "resources_info", "job_started", "group_info"}
_ROUTINE = re.compile(
    r"Assuming unrestricted|Using shell:|Select jobs to execute|Touching output file|"
    r"DAG of jobs will be updated|Updating checkpoint|Removing (temporary )?output|"
    r"Shutting down|Complete log|Elapsed time|WorkflowError:\nAt least one job did not|"
    # With these statuses a script has said why, or was interrupted.
    r"RuleException:\nCalledProcessError .*\n.*/\.snakemake/scripts/.* "
    r"(status 1|(?P<signal>status 130|<Signals.SIGINT: 2>))\.(\n  File .*)?$"
)
_INTERRUPTED = "Terminating processes on user request"
_REWORDED = {
    "Building DAG of jobs": "Finding what is due",
    _INTERRUPTED: "Stopping. The same command goes on from here",
    "Exiting because a job execution failed": "The run failed. Its full log is in .snakemake/log/",
}


class LogHandler(LogHandlerBase):
    """Writes the compact log to the terminal. Snakemake supplies its usual filter and formatter."""

    writes_to_file = has_filter = has_formatter = needs_rulegraph = False

    def __post_init__(self) -> None:
        self._running: dict[int, str] = {}
        self._done = self._total = 0
        self._is_interrupted = False

    @property
    def writes_to_stream(self) -> bool:
        """Leave a dry run or a verbose one to Snakemake's own handler."""
        return not (self.common_settings.dryrun or self.common_settings.verbose)

    def emit(self, record: logging.LogRecord) -> None:
        if self.writes_to_stream and (text := self.shorten(record)):
            stream = sys.stdout if self.common_settings.stdout else sys.stderr
            stream.write(f"{text}\n")
            stream.flush()

    def shorten(self, record: logging.LogRecord) -> str:
        """Return what to show of a message, which may be nothing."""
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
                return self._other(self.format(record))
        return ""

    def _started(self, job: dict[str, Any]) -> str:
        self._running[job["jobid"]] = message = job["rule_msg"] or job["rule_name"]
        number = self._done + len(self._running)
        total = str(max(self._total, number))  # A checkpoint adds jobs before it counts them.
        return f"{time.strftime('%X')} [{number:>{len(total)}}/{total}] {message}"

    def _failed(self, job: dict[str, Any]) -> str:
        message = self._running.pop(job["jobid"], job["rule_name"])
        details = [job["rule_msg"], *(f"log: {file}" for file in job["log"])]
        return "\n  ".join([f"{time.strftime('%X')} FAILED {message}", *filter(None, details)])

    def _other(self, text: str) -> str:
        self._is_interrupted |= text.startswith(_INTERRUPTED)
        if routine := _ROUTINE.match(text):
            is_unexplained = routine["signal"] and not self._is_interrupted
            return "A job was stopped by a signal; run again" if is_unexplained else ""
        return next((new for old, new in _REWORDED.items() if text.startswith(old)), text)
