"""The options with which `cluster` and `tune` describe a catalogue."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, get_type_hints

import click

from clustercar.catalogue.recipe import SETTINGS, Recipe
from clustercar.offers.rules import read_rules
from clustercar.offers.settings import SIMILARITIES

Command = Callable[..., Any]
_PARTICULARS: dict[str, dict[str, Any]] = {
    "similarity": {"type": click.Choice(SIMILARITIES)},
    "rules": {
        "type": click.Path(exists=True, dir_okay=False, path_type=Path),
        "callback": lambda _, __, path: path and read_rules(path),
    },
    "price_if": {"metavar": "F=VALUE"},
    "master": {"metavar": "INDEX"},
    "fields": {"callback": None},
}


def recipe_options(*left_out: str) -> Callable[[Command], Command]:
    """An option for each setting. The command gets them as keywords of `Recipe`."""

    def decorate(command: Command) -> Command:
        for name, kind in reversed(get_type_hints(Recipe).items()):
            if name not in left_out:
                command = _option(name, kind)(command)
        return command

    return decorate


def _option(name: str, kind: Any) -> Callable[[Command], Command]:
    setting, word = SETTINGS[name], "field" if name == "fields" else name.replace("_", "-")
    traits: dict[str, Any] = {"help": setting.help + ("; may repeat." if setting.repeats else ".")}
    if setting.role:
        traits["metavar"] = "F"
    if setting.repeats:
        traits |= {"multiple": True, "callback": lambda _, __, names: names or None}
    if kind == float | None:
        traits["type"] = float
    if kind == bool | None:
        return click.option(f"--{word}/--no-{word}", name, default=None, **traits)
    return click.option(f"--{word}", name, **traits | _PARTICULARS.get(name, {}))
