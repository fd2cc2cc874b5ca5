"""`clustercar evaluate`."""

from dataclasses import asdict

import click
import numpy as np
from rich.table import Table

from clustercar.catalogue.labelled import truth_and_products
from clustercar.catalogue.state.views import view_of
from clustercar.cli.shared import (
    connect,
    console,
    json_option,
    print_json,
    progress_bars,
    url_option,
)
from clustercar.corpus.labelled import truth_and_topics
from clustercar.errors import InputError
from clustercar.evaluation.metrics import agreement, scores
from clustercar.jobs.changes.keys import Keys
from clustercar.jobs.fields import mapped_as
from clustercar.names import PRODUCT_ID, TOPIC_ID


@click.command()
@click.argument("index")
@click.option("--truth-field", metavar="F", required=True, help="Names the true product or topic.")
@click.option(
    "--topics/--products",
    "of_topics",
    default=None,
    help="What to score.  [default: products, unless the index has only topics]",
)
@url_option
@json_option
def command(
    index: str, truth_field: str, of_topics: bool | None, url: str | None, as_json: bool
) -> None:
    """Score the products or topics of INDEX against the true ones.

    Documents with no truth are left out, and one with no id stands alone.
    """
    engine = connect(url)
    view = view_of(engine, index)
    has_only_topics = mapped_as(view.indices, TOPIC_ID) and not mapped_as(view.indices, PRODUCT_ID)
    if of_topics or (of_topics is None and has_only_topics):
        _score_topics(*truth_and_topics(engine, index, view.indices, truth_field), as_json)
        return
    with progress_bars() as progress:
        truth, found = truth_and_products(engine, view, truth_field, progress)
    if (unclustered := found == 0).all():
        raise InputError(
            f"No labelled offer of {index!r} has an id. Run `clustercar cluster` first."
        )
    found[unclustered] = -1 - np.arange(unclustered.sum())
    counts = {
        "offers": len(truth),
        "unclustered": int(unclustered.sum()),
        "true_products": len(np.unique(truth)),
        "products": len(np.unique(found)),
    }
    result = asdict(scores(truth, found))
    if as_json:
        print_json(counts | result)
        return
    click.echo(
        "{offers:,} labelled offers ({unclustered:,} not clustered) of {true_products:,} true "
        "products, in {products:,} found ones.".format(**counts)
    )
    table = Table("F-measure", "Pair precision", "Pair recall", "Pair F1")
    table.add_row(*(f"{value:.3f}" for value in result.values()))
    console.print(table)


def _score_topics(truth: Keys, found: Keys, as_json: bool) -> None:
    if (alone := found == 0).all():
        raise InputError("No labelled document has a topic. Run `clustercar topics` first.")
    counts = {
        "documents": len(truth),
        "without_topic": int(alone.sum()),
        "true_topics": len(np.unique(truth)),
        "topics": len(np.unique(found[~alone])),
    }
    result = counts | agreement(truth, np.where(alone, -1 - np.arange(len(found)), found))
    if as_json:
        print_json(result)
        return
    click.echo(
        "{documents:,} labelled documents ({without_topic:,} without a topic) of {true_topics:,} "
        "true topics, in {topics:,} found ones: NMI {nmi:.3f}, ARI {ari:.3f}.".format(**result)
    )
