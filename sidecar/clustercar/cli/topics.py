"""`clustercar topics`."""

from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any

import click
import msgspec

from clustercar.cli.running import REQUEST_OPTIONS, carry_out, job_options, show_outcome
from clustercar.cli.shared import connect, one_line, print_json
from clustercar.corpus import job
from clustercar.corpus.editing import edit
from clustercar.corpus.recipe import SETTINGS, Recipe
from clustercar.corpus.request import Request, checked_request
from clustercar.engine.client import Json
from clustercar.errors import InputError
from clustercar.topics.collection.tree import Tree

_PHRASES_SHOWN = 3


def _repeating(flag: str, name: str, metavar: str) -> Callable[..., Any]:
    """An empty value stands for none, and so ends the stored ones."""
    return click.option(
        flag,
        name,
        multiple=True,
        metavar=metavar,
        callback=lambda _, __, given: tuple(filter(None, given)) if given else None,
        help=f"{SETTINGS[name].help}; may repeat.",
    )


def _read_synonyms(_: click.Context, __: click.Parameter, file: Path | None) -> Any:
    try:
        return file and msgspec.json.decode(file.read_text("utf-8-sig"))
    except ValueError as error:
        raise InputError(
            f"{file} must hold JSON, as `synonyms` of a search does: {error}"
        ) from error


@click.command()
@click.argument("index")
@_repeating("--field", "fields", "F")
@click.option("--vector-field", metavar="F", help=f"{SETTINGS['vector_field'].help}.")
@click.option("--granularity", type=float, help=f"{SETTINGS['granularity'].help}.  [default: 1]")
@click.option("--language", help=f"{SETTINGS['language'].help}.  [default: auto]")
@_repeating("--exclude-label", "exclude_labels", "PHRASE")
@_repeating("--stop-word", "stop_words", "WORD")
@_repeating("--label-filter", "label_filters", "GLOB")
@click.option(
    "--synonyms",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    callback=_read_synonyms,
    help='JSON such as {"Sofa": ["couch", "settee"]}.',
)
@click.option(
    "--shared-labels/--no-shared-labels",
    default=None,
    help=f"{SETTINGS['shared_labels'].help}.",
)
@click.option("--rename", nargs=2, metavar="ID LABEL", help="Give a topic or a parent your label.")
@click.option("--merge", nargs=2, metavar="ID OTHER", help="Move the other's documents into it.")
@click.option("--unmerge", metavar="ID", help="Part the topics that were merged into it.")
@job_options
def command(
    index: str,
    rename: tuple[str, str] | None,
    merge: tuple[str, str] | None,
    unmerge: str | None,
    **options: Any,
) -> None:
    """Give every document of INDEX a topic and a parent topic, and print the tree.

    A later run handles only what has changed. A setting holds until it is named again.
    """
    recipe = Recipe(**{each.name: options.pop(each.name) for each in fields(Recipe)})
    request = Request(index, recipe, **{name: options.pop(name) for name in REQUEST_OPTIONS})
    if not (rename or merge or unmerge):
        show = _show_news if request.watch else _show
        carry_out(job, checked_request, request, show, "documents", **options)
        return
    if request != Request(index) or options["scheduler"]:
        raise InputError("--rename, --merge and --unmerge take no option of a run.")

    def changed(tree: Tree) -> Tree:
        tree = tree.unmerged(unmerge) if unmerge else tree
        tree = tree.merged(*merge) if merge else tree
        return tree.renamed(*rename) if rename else tree

    outcome = edit(connect(options["url"]), index, changed)
    if options["as_json"]:
        print_json(outcome)
        return
    show_tree(outcome["topics"])
    later = "The next copy gets the change." if outcome["deferred"] else None
    click.echo(later or f"{outcome['written']:,} documents written.")


def show_tree(topics: list[Json], with_ids: bool = True) -> None:
    families: dict[str, list[Json]] = {}
    for topic in topics:
        families.setdefault(topic["parent_id"], []).append(topic)
    for own in sorted(families.values(), key=lambda each: -sum(one["size"] for one in each)):
        size, parent_id = sum(each["size"] for each in own), f"  {own[0]['parent_id']}" * with_ids
        click.secho(f"{size:>9,}  {one_line(own[0]['parent_label'])}{parent_id}", bold=True)
        for each in own:
            others = [phrase for phrase in each["phrases"] if phrase not in each["label"]]
            said = f" ({'; '.join(others[:_PHRASES_SHOWN])})" if others else ""
            line = one_line(each["label"] + said) + f"  {each['id']}" * with_ids
            click.echo(f"{each['size']:>9,}    {line}")


def _show(summary: Json) -> None:
    show_tree(summary["topics"])
    _show_news(summary)


def _show_news(summary: Json) -> None:
    found = f"{summary['documents']:,} documents in {len(summary['topics']):,} topics"
    found += f" ({summary['founded']} new)" if summary["founded"] else ""
    show_outcome(summary, f"{found}, {summary['without_topic']:,} in none")
    if summary["lost_names"]:
        names = ", ".join(map(one_line, summary["lost_names"]))
        click.echo(f"These topics, which were named by hand, were not found again: {names}.")
