"""``snakemake --logger multicond``: one progress line, and then the summary or the failures.

Snakemake finds a logger by the name of its package, so this one cannot live inside ``multicond``.
"""

import logging
import sys
from pathlib import Path
from typing import Any

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent
from tqdm import tqdm

PROGRESS = "{n_fmt} of {total_fmt} jobs |{bar}| {elapsed}"


class LogHandler(LogHandlerBase):
    """Buffers Snakemake's messages, and shows them only if it runs no jobs (as with ``--lint``).

    The workflow logs two records for this handler: one with ``summary``, the file
    to print at the end, and one with ``succeeded``.
    """

    writes_to_stream = True
    writes_to_file = has_formatter = needs_rulegraph = False
    has_filter = True  # Snakemake's filter would hide failures under --quiet.

    def __post_init__(self) -> None:
        self.buffered: list[logging.LogRecord] = []
        self.jobs: dict[int, str] = {}
        self.failures: dict[int, str] = {}
        self.summary: Path | None = None
        self.bar: tqdm | None = None
        self.succeeded = False

    def emit(self, record: Any) -> None:
        is_dry = self.common_settings.dryrun
        match getattr(record, "event", None):
            case LogEvent.RUN_INFO if not is_dry:
                total = record.stats["total"]
                self.bar = tqdm(total=total, bar_format=PROGRESS, file=sys.stdout, disable=None)
            case LogEvent.JOB_INFO if self.bar is not None:
                named = record.wildcards.items()
                wildcards = ", ".join(f"{key}={value}" for key, value in named if value)
                self.jobs[record.jobid] = (
                    f"{record.rule_name} ({wildcards})" if wildcards else record.rule_name
                )
            case LogEvent.JOB_ERROR:
                job = self.jobs.get(record.jobid, record.rule_name)
                self.failures[record.jobid] = _failure(job, record.log, record.rule_msg)
            case LogEvent.JOB_FINISHED if self.bar is not None:
                self.failures.pop(record.job_id, None)  # A later attempt succeeded.
                self.bar.update()
            case LogEvent.SHELLCMD if not (self.common_settings.printshellcmds and record.shellcmd):
                pass
            case LogEvent.SHELLCMD if self.bar is not None:
                self.bar.write(self.format(record), file=sys.stderr)
            case _ if hasattr(record, "summary"):
                self.summary = record.summary
            case _:
                self.buffered.append(record)
                is_up_to_date = record.getMessage().startswith("Nothing to be done") and not is_dry
                self.succeeded |= is_up_to_date or hasattr(record, "succeeded")

    def close(self) -> None:
        if self.bar is not None:
            self.bar.close()
        if self.succeeded:
            if self.bar is None or not sys.stdout.isatty():  # No bar was drawn.
                print("Nothing to be done." if self.bar is None else f"{self.bar.total} jobs done.")
            self._show([record for record in self.buffered if record.levelno == logging.WARNING])
            if self.summary and self.summary.exists():
                print(self.summary.read_text(encoding="utf-8"), end="", flush=True)
        elif any("on user request" in record.getMessage() for record in self.buffered):
            print("Stopped. The same command will resume the run.", file=sys.stderr)
        elif self.failures:
            print(*self.failures.values(), sep="\n", file=sys.stderr)
        else:
            self._show(
                [each for each in self.buffered if each.levelno >= logging.ERROR] or self.buffered
            )
        self.__post_init__()  # Reset, so that a second close() at exit prints nothing.
        super().close()

    def _show(self, records: list[logging.LogRecord]) -> None:
        for text in filter(None, map(self.format, records)):
            print(text, file=sys.stdout if self.common_settings.stdout else sys.stderr)


def _failure(job: str, logs: list[str], message: str | None) -> str:
    """Describe a failed job. The cause is in its log or, if it was killed, in ``message``."""
    log = Path(logs[0]).absolute() if logs else None
    lines = log.read_text(errors="replace").splitlines() if log and log.is_file() else []
    causes = [line for line in lines if line.startswith(("error: ", "failed: "))]
    cause = next(filter(None, [*causes[-1:], message, *lines[-1:]]), "It gave no cause.")
    return f"The job {job} failed.\n{cause}\nIts log is {log}"
