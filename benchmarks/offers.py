"""Quality and speed of offer matching beside its peers: python -m benchmarks.offers DATA_FOLDER"""

from pathlib import Path

import click

from benchmarks import offer_fields, offer_learning, offer_quality, offer_speed
from benchmarks.job_stage import engine_at

PARTS = (
    "peers",
    "fields",
    "pairs",
    "master",
    "identifiers",
    "reviews",
    "orders",
    "engine",
    "speed",
)
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command(help=__doc__)
@click.argument("data_folder", type=FOLDER)
@click.option("--url", help="An engine to use. By default a local one is started.")
@click.option("--only", type=click.Choice(PARTS), multiple=True, default=PARTS)
@click.option("--largest", default=1_000_000, show_default=True, help="Offers in the last timing.")
@click.option("--plots", type=FOLDER, help="Write the plots into this folder.")
@click.option(
    "--left-out", type=FOLDER, help="Learn onwards from the models that `fitting` put here."
)
@click.option("--verticals", type=Path, help="A CSV of titles and products, to score among wdc's.")
def main(
    data_folder: Path,
    url: str | None,
    only: tuple[str, ...],
    largest: int,
    plots: Path | None,
    left_out: Path | None,
    verticals: Path | None,
) -> None:
    tasks = offer_quality.tasks(data_folder)
    if "speed" in only:
        seconds = offer_speed.measure(data_folder, largest)
        offer_speed.report(seconds)
        offer_speed.cost_of_learning(data_folder)
        if plots:
            offer_speed.plot(seconds, plots / "offer-time.png")
    if "peers" in only:
        curves = offer_quality.peer_curves(tasks)
        offer_quality.beside_peers(tasks, curves)
        if plots:
            offer_quality.plot(tasks, curves, plots / "offer-precision-recall.png")
    if "fields" in only:
        offer_fields.report_fields(data_folder, left_out)
    if verticals:
        offer_fields.report_verticals(data_folder, verticals)
    if "pairs" in only:
        offer_fields.report_judged_pairs(data_folder, left_out)
    if "master" in only:
        offer_fields.report_master(data_folder, left_out)
    if "identifiers" in only:
        offer_learning.report_identifiers(data_folder, left_out)
    if "reviews" in only:
        offer_learning.report_reviews(data_folder, left_out, plots and plots / "offer-reviews.png")
    if "orders" in only:
        offer_quality.other_orders(tasks)
    if "engine" in only:
        with engine_at(url) as engine:
            offer_quality.through_engine(tasks, engine, data_folder)


if __name__ == "__main__":
    main()
