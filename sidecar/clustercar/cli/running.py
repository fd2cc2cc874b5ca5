"""What the commands of both jobs have in common."""

import logging
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib.util import find_spec
from threading import Event
from typing import Any, Protocol

import click

from clustercar.cli.shared import connect, json_option, print_json, progress_bars, url_option
from clustercar.engine.client import Json
from clustercar.errors import ClustercarError, InputError
from clustercar.jobs.executors.threads import ExecutorFactory, on_threads
from clustercar.jobs.requests import JobRequest

Command = Callable[..., Any]
REQUEST_OPTIONS = ("rebuild", "dry_run", "in_place", "into", "alias", "watch")
_FAILURES_SHOWN = 20
_OPTIONS = (
    click.option("--rebuild", is_flag=True, help="Cluster everything afresh, keeping the ids."),
    click.option("--watch", is_flag=True, help="Keep the index current until stopped."),
    click.option("--dry-run", is_flag=True, help="Write nothing, and show what a run would find."),
    click.option(
        "--in-place", is_flag=True, help="Allow updates to an index that `load` did not make."
    ),
    click.option("--into", metavar="DEST", help="Write the ids into a new copy of the index."),
    click.option("--alias", metavar="NAME", help="With --into: switch this alias to the copy."),
    click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster, or on `local`."),
    click.option(
        "--workers", type=click.IntRange(1), help="With --scheduler local.  [default: cores]"
    ),
    url_option,
    json_option,
)


class Job(Protocol):
    """The module `job` of either package."""

    run: Callable[..., Json]
    watch: Callable[..., Iterator[Json]]


def job_options(command: Command) -> Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def carry_out(
    job: Job,
    check: Callable[..., Any],
    request: JobRequest[Any],
    show: Callable[[Json], None],
    things: str,
    *,
    scheduler: str | None,
    workers: int | None,
    url: str | None,
    as_json: bool,
) -> None:
    """`things` is what the job calls its documents."""
    show, engine = print_json if as_json else show, connect(url)
    executors = _workers(scheduler, workers)
    checked = check(engine, request, _confirm if sys.stdin.isatty() else None)
    with executors as executor_for, _stop_signal() as stop:
        if request.watch:
            logging.basicConfig(format="%(asctime)s %(message)s")
            for summary in job.watch(engine, checked, stop, executor_for):
                show(summary)
            return
        with progress_bars() as progress:
            summary = job.run(engine, checked, progress, stop, executor_for)
    show(summary)
    if summary["failed"]:
        first = summary["failures"][0]
        raise ClustercarError(
            f"{summary['failed']:,} {things} could not be written, such as {first['_id']!r}: "
            f"{first['reason']}. {_what_next(summary)}"
        )


def show_outcome(summary: Json, found: str) -> None:
    written = "would be written" if summary["dry_run"] else "written"
    names = {"added": "new", "changed": "changed", "removed": "removed", "moved": "moved"}
    names |= {"written": written}
    names |= {"copied": "copied", "waiting": "left for the next run", "failed": "failed"}
    counts = [f"{summary[key]:,} {name}" for key, name in names.items() if summary.get(key)]
    click.echo(
        f"{summary['index']}: {found}; "
        f"{', '.join(counts) or 'nothing changed'} ({summary['seconds']:.1f} s)."
    )
    if summary.get("alias"):
        click.echo(f"{summary['alias']} now points at {summary['into']}.")
    if summary.get("source_changed"):
        click.echo(f"The source changed meanwhile, and {summary['into']} may lack those changes.")
    for failure in summary["failures"][:_FAILURES_SHOWN]:
        click.echo(f"  {failure['_index']}/{failure['_id']}: {failure['reason']}")


def _what_next(summary: Json) -> str:
    if summary.get("into"):
        return f"{summary['into']} lacks them, and no alias was switched to it."
    if summary["skipped"] < summary["failed"]:
        return "The next run tries them again."
    return "They are tried again when they change, or with --rebuild."


def _confirm(question: str) -> bool:
    return click.confirm(f"{question}\nWrite in place?", abort=True, err=True)


def _workers(scheduler: str | None, workers: int | None) -> AbstractContextManager[ExecutorFactory]:
    if workers and scheduler != "local":
        raise InputError("--workers goes with --scheduler local.")
    if scheduler is None:
        return nullcontext(on_threads)
    if find_spec("distributed") is None:
        raise InputError("--scheduler needs Dask. Install clustercar with its `dask` extra.")
    from clustercar.jobs.executors.dask import dask_workers

    return dask_workers(scheduler, workers)


@contextmanager
def _stop_signal() -> Iterator[Event]:
    """The first Ctrl-C or SIGTERM lets the job stop between two batches; a second ends it now."""
    stop = Event()

    def ask_to_stop(number: int, _: object) -> None:
        stop.set()
        signal.signal(number, signal.SIG_DFL)

    before = {
        number: signal.signal(number, ask_to_stop) for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
