"""`clustercar cluster`."""

import logging
import signal
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib.util import find_spec
from threading import Event
from typing import Any

import click
from rich.table import Table

from clustercar.catalogue.job import run, watch
from clustercar.catalogue.recipe import Recipe
from clustercar.catalogue.run.request import Request, checked_request
from clustercar.cli.recipe_options import recipe_options
from clustercar.cli.shared import (
    connect,
    console,
    json_option,
    print_json,
    progress_bars,
    url_option,
)
from clustercar.engine.client import Json
from clustercar.errors import ClustercarError, InputError
from clustercar.jobs.executors.threads import ExecutorFactory, on_threads

_FAILURES_SHOWN = 20


@click.command()
@click.argument("index")
@recipe_options()
@click.option("--rebuild", is_flag=True, help="Cluster everything afresh, keeping the ids.")
@click.option("--watch", "watching", is_flag=True, help="Keep the index current until stopped.")
@click.option("--dry-run", is_flag=True, help="Write nothing, and show what a run would find.")
@click.option(
    "--in-place", is_flag=True, help="Allow updates to an index that `load` did not make."
)
@click.option("--into", metavar="DEST", help="Write the ids into a new copy of the index.")
@click.option("--alias", metavar="NAME", help="With --into: switch this alias to the copy.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster, or on `local`.")
@click.option("--workers", type=click.IntRange(1), help="With --scheduler local.  [default: cores]")
@url_option
@json_option
def command(
    index: str,
    rebuild: bool,
    watching: bool,
    dry_run: bool,
    in_place: bool,
    into: str | None,
    alias: str | None,
    scheduler: str | None,
    workers: int | None,
    url: str | None,
    as_json: bool,
    **recipe: Any,
) -> None:
    """Give every offer of INDEX the id of its product.

    A later run handles only what has changed. Without --field, it keeps the last run's settings.
    """
    request = Request(index, Recipe(**recipe), rebuild, dry_run, in_place, into, alias, watching)
    show = print_json if as_json else _show
    engine = connect(url)
    executors = _workers(scheduler, workers)
    checked = checked_request(engine, request, _confirm if sys.stdin.isatty() else None)
    with executors as executor_for, _stop_signal() as stop:
        if watching:
            logging.basicConfig(format="%(asctime)s %(message)s")
            for summary in watch(engine, checked, stop, executor_for):
                show(summary)
            return
        with progress_bars() as progress:
            summary = run(engine, checked, progress, stop, executor_for)
    show(summary)
    if summary["failed"]:
        first = summary["failures"][0]
        raise ClustercarError(
            f"{summary['failed']:,} offers could not be written, such as {first['_id']!r}: "
            f"{first['reason']}. {_what_next(summary)}"
        )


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


def _show(summary: Json) -> None:
    written = "would be written" if summary["dry_run"] else "written"
    names = {"added": "new", "changed": "changed", "removed": "removed", "moved": "moved"}
    names |= {"written": written}
    names |= {"copied": "copied", "waiting": "left for the next run", "failed": "failed"}
    counts = [f"{summary[key]:,} {name}" for key, name in names.items() if summary.get(key)]
    click.echo(
        f"{summary['index']}: {summary['offers']:,} offers in {summary['products']:,} products; "
        f"{', '.join(counts) or 'nothing changed'} ({summary['seconds']:.1f} s)."
    )
    _show_learning(summary["learning"])
    if summary["rebuild_would_gain"]:
        click.echo(summary["rebuild_would_gain"])
    if summary.get("alias"):
        click.echo(f"{summary['alias']} now points at {summary['into']}.")
    if summary.get("source_changed"):
        click.echo(f"The source changed meanwhile, and {summary['into']} may lack those changes.")
    if summary["written"] and summary["own_labels"]:
        click.echo(
            "Roles or aliases may hide offers here, so each is labelled from its own title. "
            "If they hide none that matters, add --shared-labels."
        )
    for failure in summary["failures"][:_FAILURES_SHOWN]:
        click.echo(f"  {failure['_index']}/{failure['_id']}: {failure['reason']}")
    if summary["dry_run"]:
        sizes = Table("Offers per product", *summary["sizes"])
        sizes.add_row("Products", *(f"{count:,}" for count in summary["sizes"].values()))
        weakest = Table("Score", "Offers", "Product", "Its weakest offer", title="Weakest products")
        for each in summary["weakest"]:
            offer = f"{each['weakest_id']}: {each['weakest_title']}"
            weakest.add_row(f"{each['score']:.2f}", str(each["offers"]), each["label"], offer)
        console.print(sizes, weakest)
    if summary["dry_run"] and summary["moves"]:
        moves = Table("Offers", "Such as", "Would leave", "Would join", title="Largest moves")
        for each in summary["moves"]:
            offer = f"{each['_id']}: {each['title']}"
            moves.add_row(str(each["offers"]), offer, each["leaves"], each["joins"])
        console.print(moves)


def _show_learning(learning: Json) -> None:
    if teachers := [each for each in ("identifiers", "verdicts") if learning[f"from_{each}"]]:
        click.echo(f"The model has learnt from this catalogue's {' and '.join(teachers)}.")
    elif learning["checked_offers"]:
        click.echo("Learning from the identifiers did not help, so the shipped model serves.")
    if None not in (learning["precision"], learning["recall"]):
        click.echo(
            "With the identifiers of {checked_offers:,} offers hidden, the last full run had "
            "a pair precision of {precision:.2f} and a recall of {recall:.2f}.".format(**learning)
        )
