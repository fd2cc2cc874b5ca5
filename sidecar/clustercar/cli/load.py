"""`clustercar load`."""

import codecs
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from clustercar.cli.shared import connect, json_option, print_json, progress_bars, url_option
from clustercar.files.index import KINDS
from clustercar.files.load import LoadReport, load
from clustercar.files.source import FORMATS, Source
from clustercar.text.amounts import currency_code

_PROBLEMS_SHOWN = 20

file_type = click.Path(exists=True, dir_okay=False, path_type=Path)


def _encoding(context: click.Context, option: click.Parameter, name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise click.BadParameter(f"{name!r} is not an encoding that Python knows.") from None
    return "utf-8-sig" if codecs.lookup(name).name == "utf-8" else name


def _character(context: click.Context, option: click.Parameter, text: str | None) -> str | None:
    text = "\t" if text in ("\\t", "tab") else text
    if text and (len(text) > 1 or text in "\r\n"):
        raise click.BadParameter("Give one character.")
    return text


def _currency(context: click.Context, option: click.Parameter, text: str) -> str:
    if text and not re.fullmatch("[A-Z]{3}", currency_code(text)):
        raise click.BadParameter("Give an ISO code, such as EUR.")
    return currency_code(text)


def dialect_options(command: Callable[..., None]) -> Callable[..., None]:
    """How a file is written. Each option has the name of a field of Source."""
    option = click.option
    for add in (
        option("--decimal-mark", type=click.Choice([".", ","]), help="For prices such as 1,299."),
        option("--sheet", metavar="NAME", help="Of a workbook with several tables."),
        option("--quote", default='"', callback=_character, help="Of CSV cells; '' for none."),
        option("--delimiter", callback=_character, help="Of CSV cells.  [default: detected]"),
        option("--encoding", default="utf-8", show_default=True, callback=_encoding),
        option("--format", type=click.Choice(FORMATS), help="[default: by the file's ending]"),
    ):
        command = add(command)
    return command


@click.command("load")
@click.argument("files", metavar="FILE...", type=file_type, nargs=-1, required=True)
@click.option("--index", required=True, metavar="NAME", help="Created unless it exists.")
@click.option("--kind", type=click.Choice(KINDS), default="offers", show_default=True)
@click.option("--id-field", default="id", show_default=True, help="The column with the ids.")
@click.option("--make-ids", is_flag=True, help="Make ids from the rows' content instead.")
@click.option(
    "--merchant",
    "merchants",
    multiple=True,
    metavar="NAME",
    help="The shop, one for each file.  [default: of several files, their names]",
)
@click.option("--append", is_flag=True, help="Add to an index that holds documents.")
@click.option(
    "--price-field",
    "price_fields",
    multiple=True,
    metavar="COLUMN",
    help="Store it as a number; may repeat.  [default: columns that look like prices]",
)
@click.option(
    "--currency", default="", metavar="CODE", callback=_currency, help="Of prices that name none."
)
@dialect_options
@click.option("--shards", type=click.IntRange(1, 1024), default=1, help="Of a new index.")
@url_option
@json_option
def command(
    files: tuple[Path, ...],
    merchants: tuple[str, ...],
    index: str,
    kind: str,
    id_field: str,
    make_ids: bool,
    append: bool,
    price_fields: tuple[str, ...],
    shards: int,
    url: str | None,
    as_json: bool,
    **dialect: Any,
) -> None:
    """Load tables, workbooks, JSON, Parquet or merchants' feeds into an index."""
    sources = [
        Source(file, None if make_ids else id_field, merchant=merchant, **dialect)
        for file, merchant in zip(files, _merchants(files, merchants), strict=True)
    ]
    with progress_bars() as progress:
        report = load(
            connect(url),
            sources,
            index,
            kind=kind,
            append=append,
            price_fields=price_fields,
            shards=shards,
            progress=progress,
        )
    if as_json:
        print_json(report)
    else:
        click.echo(f"Loaded {report.loaded:,} documents into {report.index}.")
        if report.with_ids:
            click.echo(f"{report.with_ids:,} came with the id of their product.")
        if report.price_fields:
            click.echo(f"Stored as numbers: {', '.join(report.price_fields)}.")
        print_problems(report)
    if left_out := report.rejected + report.repeated:
        raise click.ClickException(
            f"{left_out:,} of {left_out + report.loaded:,} rows were not loaded: "
            f"{report.rejected:,} rejected, {report.repeated:,} with a repeated id. "
            "Mend the file and load it again with --append."
        )


def _merchants(files: tuple[Path, ...], named: tuple[str, ...]) -> Sequence[str | None]:
    if len(files) == 1 and not named:
        return [None]
    names = named or [Path(file.name.removesuffix(".gz")).stem for file in files]
    if len(names) != len(files) or len({*names}) < len(names) or not all(names):
        raise click.UsageError("Give each file a --merchant of its own, in the files' order.")
    if any(":" in name for name in names):
        raise click.UsageError("Give a --merchant without a colon, which parts it from the ids.")
    return names


def print_problems(report: LoadReport) -> None:
    for problem in report.problems[:_PROBLEMS_SHOWN]:
        click.echo(f"{problem.place}: {problem.reason}.", err=True)
    hidden = report.rejected + report.repeated + report.unread_prices - _PROBLEMS_SHOWN
    if hidden > 0:
        click.echo(f"... and {hidden:,} more; --json lists the first 1,000.", err=True)
