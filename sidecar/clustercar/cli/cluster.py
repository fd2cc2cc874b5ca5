"""`clustercar cluster`."""

from dataclasses import fields
from typing import Any

import click
from rich.table import Table

from clustercar.catalogue import job
from clustercar.catalogue.recipe import Recipe
from clustercar.catalogue.run.request import Request, checked_request
from clustercar.cli.recipe_options import recipe_options
from clustercar.cli.running import REQUEST_OPTIONS, carry_out, job_options, show_outcome
from clustercar.cli.shared import console
from clustercar.engine.client import Json


@click.command()
@click.argument("index")
@recipe_options()
@job_options
def command(index: str, **options: Any) -> None:
    """Give every offer of INDEX the id of its product.

    A later run handles only what has changed. Without --field, it keeps the last run's settings.
    """
    recipe = Recipe(**{each.name: options.pop(each.name) for each in fields(Recipe)})
    request = Request(index, recipe, **{name: options.pop(name) for name in REQUEST_OPTIONS})
    carry_out(job, checked_request, request, _show, "offers", **options)


def _show(summary: Json) -> None:
    show_outcome(summary, f"{summary['offers']:,} offers in {summary['products']:,} products")
    _show_learning(summary["learning"])
    if summary["rebuild_would_gain"]:
        click.echo(summary["rebuild_would_gain"])
    if summary["written"] and summary["own_labels"]:
        click.echo(
            "Roles or aliases may hide offers here, so each is labelled from its own title. "
            "If they hide none that matters, add --shared-labels."
        )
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
