"""Other names of the same documents, under which a job may have kept its state."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from clustercar.engine.client import Engine, Json
from clustercar.engine.errors import unless_forbidden
from clustercar.engine.mapping import Index, indices_of

State = TypeVar("State")


def relatives_with_state(
    engine: Engine, name: str, indices: list[Index], load: Callable[[Engine, str], State | None]
) -> Iterator[tuple[str, State, bool]]:
    """Each with its state, and whether it shows the very documents that `name` does."""
    relatives = [other for index in indices for other in (index.name, *index.aliases)]
    for other in sorted(set(relatives) - {name}):
        if not (state := _if_allowed(load, engine, other)):
            continue
        ours = _filters(name, indices)
        theirs = _filters(other, _if_allowed(indices_of, engine, other) or [])
        # Two filtered aliases on one index usually divide it, as between tenants.
        if ours == theirs or not (all(ours.values()) and theirs and all(theirs.values())):
            yield other, state, ours == theirs


def _filters(name: str, indices: list[Index]) -> dict[str, Json]:
    return {index.name: index.narrowing(name) for index in indices}


def _if_allowed(read: Callable[[Engine, str], State], engine: Engine, name: str) -> State | None:
    with unless_forbidden():
        return read(engine, name)
    return None
