"""`clustercar explain`."""

import click
from rich.table import Table

from clustercar.catalogue.inspection import explain
from clustercar.cli.shared import connect, console, json_option, print_json, url_option
from clustercar.engine.client import Json


@click.command()
@click.argument("index")
@click.argument("id_", metavar="ID")
@click.argument("other_id", required=False)
@url_option
@json_option
def command(index: str, id_: str, other_id: str | None, url: str | None, as_json: bool) -> None:
    """Show why offer ID is in its product, or how it compares with OTHER_ID."""
    result = explain(connect(url), index, id_, other_id)
    if as_json:
        print_json(result)
        return
    for offer in filter(None, (result["offer"], result["other"])):
        console.print(f"{offer['_id']}: {offer['title']}\n  in {_product(offer['product'])}")
    explanation = result["explanation"]
    terms = Table("", "Term", "Other offer's term", "Kind", "Weight")
    for relation in ("shared", "conflicting", "unshared"):
        for term in explanation[relation]:
            cells = (term["term"], term["other_term"], term["kind"], f"{term['weight']:.2f}")
            terms.add_row(relation, *cells)
    console.print(terms)
    if explanation["evidence"]:
        evidence, reached = Table("Evidence", "Change", "Probability"), explanation["prior"]
        evidence.add_row("A typical pair", "", f"{reached:.2f}")
        for each in explanation["evidence"]:
            reached += each["change"]
            if round(each["change"], 2):
                evidence.add_row(each["name"], f"{each['change']:+.2f}", f"{abs(reached):.2f}")
        console.print(evidence)
    for rule in explanation["rules"]:
        console.print("Under {name}, {effect}.".format(**rule))
    console.print("Score {score:.2f} against epsilon {epsilon:g}. {reason}".format(**explanation))
    if runner_up := result["runner_up"]:
        console.print(f"Runner-up, at {runner_up['score']:.2f}: {_product(runner_up)}")


def _product(product: Json) -> str:
    offers = "1 offer" if product["offers"] == 1 else f"{product['offers']:,} offers"
    return f"{product['label']} ({product['id']}, {offers})"
