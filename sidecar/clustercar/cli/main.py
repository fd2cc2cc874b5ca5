"""The `clustercar` command."""

from copy import copy
from importlib import import_module
from typing import Any

import click

from clustercar.errors import ClustercarError

COMMANDS = (
    "demo",
    "local-engine",
    "sample",
    "load",
    "cluster",
    "topics",
    "serve",
    "evaluate",
    "tune",
    "explain",
    "review",
    "merge",
    "split",
    "corrections",
    "resolve",
    "export",
    "kibana",
)


class Commands(click.Group):
    """Each command is the `command` of the module with its name, imported when it is needed."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(
            f"clustercar.cli.{cmd_name.replace('-', '_')}"
        ).command
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        for argument in args:
            if argument.encode(errors="replace").decode() != argument:
                raise click.UsageError(f"{argument!a} is not UTF-8 text.")
        return super().parse_args(ctx, args)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            _refuse_repeats(click.Context(command, ctx, name), rest)
        return name, command, rest

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except ClustercarError as error:
            raise click.ClickException(str(error)) from error


def _refuse_repeats(ctx: click.Context, args: list[str]) -> None:
    """Click would keep the last value in silence, so a trial parse collects them all."""
    params, single = [copy(param) for param in ctx.command.get_params(ctx)], []
    for param in params:
        if isinstance(param, click.Option) and not (param.multiple or param.is_flag or param.count):
            param.multiple = True
            single.append(param)
    trial = click.Command(ctx.info_name, params=params, add_help_option=False)
    given, _, _ = trial.make_parser(ctx).parse_args(list(args))
    for option in single:
        texts = given.get(option.name or "", [])
        if len(texts) > 1 and len(set(option.type_cast_value(ctx, texts))) > 1:
            # The values are not quoted, since a URL may hold a password.
            raise click.UsageError(
                f"{max(option.opts, key=len)} takes one value, and was given different ones.", ctx
            )


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="clustercar")
def main() -> None:
    """Group offers into products, and hits and documents into topics, beside Elasticsearch."""
