"""The index of known products that `--master` names."""

from dataclasses import dataclass, replace

from clustercar.catalogue.ledger.rows import Rows
from clustercar.catalogue.read.analysis import Analysis
from clustercar.catalogue.read.fields import key_field_of, source_paths
from clustercar.catalogue.read.scanner import OfferScanner
from clustercar.catalogue.recipe import SETTINGS, Recipe
from clustercar.catalogue.state.views import View
from clustercar.engine.client import Engine, Json
from clustercar.engine.mapping import Index, indices_of
from clustercar.errors import MappingError
from clustercar.jobs.changes.keys import stable_hash
from clustercar.jobs.changes.partitions import Partition, Value, partitions_of, source_digest
from clustercar.jobs.executors.executor import Executor
from clustercar.jobs.fields import mapped_as
from clustercar.jobs.writing import checks
from clustercar.names import PRODUCT_ID


@dataclass(frozen=True)
class Master:
    scanner: OfferScanner
    key_field: str | None
    digest: str
    """Equal while it does not change."""
    is_keyed_alike: bool
    """Whether its partition field indexes a value as that of the offers does."""

    @classmethod
    def of(
        cls, engine: Engine, view: View, recipe: Recipe, analysis: Analysis | None
    ) -> "Master | None":
        """Its fields have the offers' names. It needs only the title, and the partition field."""
        if not (name := recipe.master):
            return None
        indices = indices_of(engine, name)
        if {each.name for each in indices} & {each.name for each in view.indices}:
            raise MappingError(f"The master {name!r} must be another index than the offers'.")
        checks.check_readable(indices)
        checks.check_unrestricted(engine, name, indices)
        own = _with_fields_of(indices, recipe)
        scanner = OfferScanner(
            name, own, source_paths(indices, own), analysis, ids_are_keywords=False
        )
        state = [each.uuid for each in indices], source_digest(engine, name, PRODUCT_ID)
        key_field = key_field_of(indices, own)
        keyings = _keyings(indices, key_field) | _keyings(
            view.indices, key_field_of(view.indices, recipe)
        )
        return cls(scanner, key_field, str(stable_hash(repr(state))), len(keyings) == 1)

    def partition_values(self, engine: Engine) -> set[Value]:
        """A known product can be matched before its partition has an offer."""
        if not (self.key_field and self.is_keyed_alike):
            return set()
        found = partitions_of(engine, self.scanner.source, self.key_field, PRODUCT_ID)
        return {partition.value for partition in found}

    def read(self, executor: Executor, partition: Partition) -> Rows:
        return self.scanner.read(executor, Partition(self.key_field, partition.value, True).query)


def _keyings(indices: list[Index], key_field: str | None) -> set[tuple[str, str | None]]:
    fields = mapped_as(indices, key_field) if key_field else []
    return {(field.type, field.spec.get("normalizer")) for field in fields}


def _with_fields_of(indices: list[Index], recipe: Recipe) -> Recipe:
    mapped = {name for index in indices for name in index.fields}
    present: Json = {
        name: tuple(each for each in recipe.named_by(name) if each in mapped)
        for name, setting in SETTINGS.items()
        if setting.role and name != "partition_field"
    }
    present |= {"fields": present["fields"] or recipe.fields}
    return replace(recipe, **present)
