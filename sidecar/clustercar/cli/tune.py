"""`clustercar tune`."""

from typing import Any

import click
from rich.table import Table

from clustercar.catalogue.labelled import labelled_partitions
from clustercar.catalogue.recipe import Recipe
from clustercar.catalogue.state.views import view_of
from clustercar.cli.recipe_options import recipe_options
from clustercar.cli.shared import (
    connect,
    console,
    json_option,
    print_json,
    progress_bars,
    url_option,
)
from clustercar.errors import InputError
from clustercar.evaluation.tuning import Trial, Tuning, tune


@click.command()
@click.argument("index")
@recipe_options("identifier_field", "epsilon", "eta", "shared_labels", "price_if", "record_field")
@click.option("--truth-field", metavar="F", help="Names the true product of some offers.")
@click.option("--identifier-field", metavar="F", help="A GTIN or MPN, to serve as the truth.")
@url_option
@json_option
def command(
    index: str,
    truth_field: str | None,
    identifier_field: str | None,
    url: str | None,
    as_json: bool,
    **asked: Any,
) -> None:
    """Find the epsilon and eta that suit INDEX. Nothing is written.

    Without --field, it takes the settings of the last run.
    """
    if not (truth := truth_field or identifier_field) or (truth_field and identifier_field):
        raise InputError("Give the truth with either --truth-field or --identifier-field.")
    engine = connect(url)
    view = view_of(engine, index)
    recipe = Recipe(**asked).over(view.catalogue.recipe if view.catalogue else None)
    with progress_bars() as progress:
        parts = labelled_partitions(engine, view, recipe, truth, not truth_field, progress)
        tuning = tune(parts, recipe.settings)
    if as_json:
        print_json(tuning)
    else:
        _show(tuning)


def _show(tuning: Tuning) -> None:
    title = f"{tuning.labelled_offers:,} labelled offers of {tuning.labelled_products:,} products"
    table = Table(
        "Epsilon", "Eta", "Pair precision", "Pair recall", "Pair F1", "F", "", title=title
    )
    for trial in tuning.trials:
        scores = trial.scores
        figures = (scores.pair_precision, scores.pair_recall, scores.pair_f1, scores.f)
        mark = "current" if trial == tuning.default else "best" if trial == tuning.best else ""
        table.add_row(f"{trial.epsilon:g}", f"{trial.eta:g}", *(f"{x:.3f}" for x in figures), mark)
    console.print(table)
    click.echo(f"On held-out products, the current setting has {_held_out(tuning.default)}.")
    if tuning.recommended == tuning.default:
        click.echo("The best on the other products does no better there. Keep the current one.")
    else:
        best = tuning.recommended
        click.echo(
            f"Recommended, with {_held_out(best)}: --epsilon {best.epsilon:g} --eta {best.eta:g}"
        )


def _held_out(trial: Trial) -> str:
    return f"F {trial.held_out.f:.3f} and pair F1 {trial.held_out.pair_f1:.3f}"
