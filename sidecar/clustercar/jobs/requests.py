"""What a user may ask of any job, and their consent to writing in place."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Any, Generic, Self, TypeVar

from clustercar.engine.client import Engine, Json
from clustercar.engine.mapping import Index
from clustercar.errors import InputError, MappingError
from clustercar.jobs.marks import MADE_BY_LOAD, has_mark
from clustercar.jobs.writing import checks
from clustercar.jobs.writing.targets import Target

Recipe = TypeVar("Recipe")


@dataclass(frozen=True)
class JobRequest(Generic[Recipe]):
    index: str
    recipe: Recipe
    rebuild: bool = False
    dry_run: bool = False
    in_place: bool = False
    into: str | None = None
    alias: str | None = None
    watch: bool = False

    def __post_init__(self) -> None:
        if self.into and self.in_place:
            raise InputError("Choose --in-place or --into, not both.")
        if self.alias and not self.into:
            raise InputError("--alias switches an alias to the copy, so it needs --into.")
        if self.watch and not self.writes:
            raise InputError(
                "--watch keeps an index itself current, so it takes no --dry-run or --into."
            )

    @property
    def writes(self) -> bool:
        return not (self.dry_run or self.into)

    @property
    def copies_into(self) -> str | None:
        return None if self.dry_run else self.into


Request = TypeVar("Request", bound=JobRequest[Any])


@dataclass(frozen=True)
class CheckedJobRequest(ABC, Generic[Request]):
    """A request, with what it means for the source as that was when it was checked.

    It holds no credentials, so it can travel to other workers.
    """

    request: Request

    @property
    @abstractmethod
    def indices(self) -> list[Index]: ...

    @property
    def beside(self) -> str | None:
        """A further index that the job reads."""
        return None

    @abstractmethod
    def as_of_now(self, engine: Engine) -> Self:
        """Checked anew only if the indices or the stored settings have changed meanwhile."""


Checked = TypeVar("Checked", bound=CheckedJobRequest[Any])


class ConsentError(MappingError):
    """The index has not been updated by us before, and the user has not said that it may be."""


def with_consent(
    check: Callable[[Request], Checked], request: Request, confirm: Callable[[str], bool] | None
) -> Checked:
    try:
        return check(request)
    except ConsentError as question:
        if not (confirm and confirm(str(question))):
            raise
        return check(replace(request, in_place=True))


def checked_for_updates(
    engine: Engine,
    request: JobRequest[Any],
    indices: list[Index],
    fields: Json,
    consented: Collection[str],
) -> dict[str, Target]:
    """`consented` are the uuids of the indices that the job has been allowed to update."""
    checks.check_our_fields(indices, fields)
    checks.check_unblocked(indices)
    untouched = [index for index in indices if index.uuid not in consented]
    checks.check_versions(engine, request.index, untouched)
    names = [repr(index.name) for index in untouched if not has_mark(index, MADE_BY_LOAD)]
    if names and not request.in_place:
        raise ConsentError(
            f"Writing ids into {', '.join(names)} raises each document's _version. That breaks a "
            "feed that sets external versions, and an _update_by_query or _delete_by_query that "
            "runs meanwhile aborts on conflicts unless it has conflicts=proceed. Add --in-place "
            "if neither concerns you, or write into a copy with --into NEW_INDEX."
        )
    return checks.updatable(engine, request.index, indices)
