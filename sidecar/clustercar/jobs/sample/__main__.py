"""`python -m clustercar.jobs.sample FOLDER` writes the sample as files."""

from pathlib import Path

import click

from clustercar.jobs.sample.files import DEMO_OFFERS, write_documents, write_offers


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--offers", type=click.IntRange(1), default=DEMO_OFFERS, show_default=True)
@click.option("--seed", default=0, show_default=True)
def main(folder: Path, offers: int, seed: int) -> None:
    """Write synthetic offers.csv and documents.ndjson into FOLDER."""
    folder.mkdir(parents=True, exist_ok=True)
    click.echo(write_offers(folder / "offers.csv", offers, seed))
    click.echo(write_documents(folder / "documents.ndjson", seed))


if __name__ == "__main__":
    main()
