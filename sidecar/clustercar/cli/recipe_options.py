"""The options with which `cluster` and `tune` describe a catalogue."""

from collections.abc import Callable
from typing import Any

import click

from clustercar.offers.settings import SIMILARITIES

Command = Callable[..., Any]


def _together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


recipe_options = _together(
    click.option("--field", "fields", metavar="F", multiple=True, help="The title; may repeat."),
    click.option("--merchant-field", metavar="F", help="The shop that makes the offer."),
    click.option("--partition-field", metavar="F", help="Offers that differ here stay apart."),
    click.option("--similarity", type=click.Choice(SIMILARITIES), help="[default: product]"),
)
thresholds_options = _together(
    click.option("--epsilon", type=float, help="The least score at which an offer joins."),
    click.option("--eta", type=float, help="Above this score it joins, but does not represent."),
)
