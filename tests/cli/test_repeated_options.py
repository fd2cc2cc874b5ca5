import click
import pytest

from clustercar.cli.main import COMMANDS, main
from tests.support.shop import PRODUCTS


def single_valued(name):
    options = main.get_command(click.Context(main), name).params
    return [o for o in options if isinstance(o, click.Option) and not (o.multiple or o.is_flag)]


def two_values(kind):
    if isinstance(kind, click.Choice):
        return kind.choices[:2]
    if isinstance(kind, click.Path) and kind.exists:
        return __file__, click.__file__
    return ("0.25", "0.5") if isinstance(kind, click.types.FloatParamType) else ("11", "12")


@pytest.mark.parametrize("name", COMMANDS)
def test_different_values_are_refused_by_name(clustercar, name):
    options = single_valued(name)
    assert options
    for option in options:
        flag, (one, other) = option.opts[0], two_values(option.type)
        # With --help, a repeat that slipped through would still start nothing.
        rest = [one] * (option.nargs - 1)
        message = clustercar.refusal(name, flag, one, *rest, f"{flag}={other}", *rest, "--help")
        assert f"{flag} takes one value" in message


def test_the_same_value_again_is_harmless(shop):
    shop.cluster("--eta", "0.9", "--eta", "0.90", "--in-place", "--field", "brand")
    assert shop.products() == PRODUCTS


def test_a_route_of_ours_refuses_different_values_too(sidecar, shop):
    path = f"/_clustercar/fields?index={shop.name}"
    assert "'index'" in sidecar.refusal("GET", f"{path}&index=other")
    assert sidecar.json("GET", f"{path}&index={shop.name}") == sidecar.json("GET", path)
