"""`clustercar export`."""

from pathlib import Path

import click

from clustercar.cli.shared import connect, json_option, print_json, progress_bars, url_option
from clustercar.files.export import export
from clustercar.files.writers import WRITERS


@click.command("export")
@click.argument("index")
@click.option("--output", required=True, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--products", is_flag=True, help="One row for each product, not for each offer.")
@click.option(
    "--format", "format_", type=click.Choice(list(WRITERS)), help="[default: by the ending]"
)
@url_option
@json_option
def command(
    index: str, output: Path, products: bool, format_: str | None, url: str | None, as_json: bool
) -> None:
    """Write the offers with their ids, or the products, to a CSV, NDJSON or Parquet file."""
    if output.exists() and not output.is_file():
        raise click.BadParameter("It must be a plain file.", param_hint="--output")
    with progress_bars() as progress:
        rows = export(connect(url), index, output.resolve(), format_, products, progress)
    if as_json:
        print_json({"index": index, "output": str(output), "rows": rows})
    else:
        click.echo(f"Wrote {rows:,} {'products' if products else 'offers'} to {output}.")
