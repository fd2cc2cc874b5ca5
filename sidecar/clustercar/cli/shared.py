"""Options and output that all commands have in common."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock
from typing import Any

import click
import orjson
import rich.progress
from rich.console import Console

from clustercar.engine.client import Engine
from clustercar.engine.connection import DEFAULT_URL, Connection
from clustercar.engine.retry import retrying
from clustercar.progress import Progress

url_option = click.option(
    "--url",
    metavar="URL",
    help="The engine, or several of its nodes with commas between them."
    f"  [default: ELASTICSEARCH_URL or {DEFAULT_URL}]",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the summary as JSON.")

# Titles are users' text, so square brackets and colons in them must not be read as markup.
console = Console(markup=False, emoji=False, highlight=False)


def connect(url: str | None) -> Engine:
    """An engine that has answered once, so that a wrong address fails without long retries."""
    engine = Engine(Connection.from_environment(url))
    retrying(lambda: engine.send("HEAD", "/"), limit=3)
    return engine


def print_json(summary: Any) -> None:
    click.echo(orjson.dumps(summary, option=orjson.OPT_SERIALIZE_NUMPY))


def one_line(*values: object) -> str:
    """Users' text on one line, with nothing in it that a terminal would obey."""
    text = " ".join(map(str, values))
    return " ".join("".join(each if each.isprintable() else " " for each in text).split())[:100]


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """One bar per stage on standard error, when that is a terminal."""
    errors = Console(stderr=True)
    columns = (*rich.progress.Progress.get_default_columns(), rich.progress.MofNCompleteColumn())
    bars = rich.progress.Progress(
        *columns,
        console=errors,
        transient=True,
        redirect_stdout=False,
        disable=not errors.is_terminal,
    )
    stages: dict[str, rich.progress.TaskID] = {}
    lock = Lock()

    def advance(stage: str, finished: int, total: int | None) -> None:
        with lock:
            if stage not in stages:
                stages[stage] = bars.add_task(stage, total=total)
            bars.update(stages[stage], advance=finished, total=total)

    with bars:
        yield advance
