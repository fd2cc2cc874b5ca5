"""The settings with which a catalogue is clustered.

Each is declared here alone. The command's options and the job route's keys follow from it.
"""

import re
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Annotated, Any, NamedTuple

import msgspec

from clustercar.engine.client import Json
from clustercar.errors import InputError
from clustercar.jobs.settings import Setting
from clustercar.offers import details
from clustercar.offers.rules import Rules, checked_rules
from clustercar.offers.settings import Settings
from clustercar.text.amounts import lone_amount

TITLE, PARTITION = "title", "partition"
CONDITION, RECORD = "condition:", "record:"
"""Roles that end with a field's name, as an attribute's does, and bear only on the summary."""
Name = Annotated[str, msgspec.Meta(min_length=1, max_length=512)]
NameOrEmpty = Annotated[str, msgspec.Meta(max_length=512)]
Names = Name | tuple[Name, ...]
NamesOrEmpty = NameOrEmpty | tuple[NameOrEmpty, ...]
Share = Annotated[float, msgspec.Meta(gt=0, le=1)]


class Condition(NamedTuple):
    field: str
    sign: str
    value: str

    @classmethod
    def parsed(cls, text: str) -> "Condition":
        parts = re.fullmatch(r"\s*([^=>]+?)\s*(!=|=|>)\s*([^=>\s].*?)\s*", text)
        if not parts or parts[1][-1] in "<!" or (parts[2] == ">" and lone_amount(parts[3]) is None):
            raise InputError(
                f"Cannot read the condition {text!r}. Write FIELD=VALUE, FIELD!=VALUE or "
                "FIELD>NUMBER, as in availability=in_stock."
            )
        return cls(*parts.groups())


def _setting(help: str, role: str = "", default: Any = None, **traits: bool) -> Any:
    return field(default=default, metadata={"setting": Setting(help, role, **traits)})


@dataclass(frozen=True)
class Recipe:
    """What is left as None was not asked for."""

    fields: tuple[Name, ...] = _setting("The title", TITLE, (), repeats=True, is_shown=True)
    merchant_field: Name | None = _setting(
        "The shop that makes the offer", details.MERCHANT, is_shown=True
    )
    identifier_field: Names | None = _setting(
        "GTINs, which decide, or part numbers", details.IDENTIFIER, repeats=True, is_shown=True
    )
    brand_field: Name | None = _setting("The brand", details.BRAND, is_shown=True)
    description_field: Name | None = _setting("A longer text", details.DESCRIPTION)
    attribute_field: Names | None = _setting(
        "Two offers that both have it must agree", details.ATTRIBUTE, repeats=True, is_shown=True
    )
    price_field: NameOrEmpty | None = _setting(
        "Evidence, and the summary's price range", details.PRICES, lasts=True, is_shown=True
    )
    currency_field: NameOrEmpty | None = _setting(
        "Prices are compared within one currency", details.CURRENCY, lasts=True, is_shown=True
    )
    price_if: NamesOrEmpty | None = _setting(
        "Only such offers count for the summary's prices, as in availability=in_stock",
        CONDITION,
        repeats=True,
        lasts=True,
    )
    record_field: NamesOrEmpty | None = _setting(
        "A further attribute for the summary, which is no evidence",
        RECORD,
        repeats=True,
        lasts=True,
    )
    partition_field: Name | None = _setting("Offers that differ here stay apart", PARTITION)
    category_field: Name | None = _setting(
        "The category, for rules and the summary, if it is not the partition", details.CATEGORY
    )
    master: NameOrEmpty | None = _setting(
        "An index of known products, which keep their ids and names", lasts=True
    )
    rules: Rules | None = _setting("Synonyms and other rules, in TOML")
    own_analyzer: bool | None = _setting("Take the terms from the title field's own analyzer")
    similarity: Name | None = _setting("`product`, or one of the paper's two")
    epsilon: Share | None = _setting("The least score at which an offer joins")
    eta: Share | None = _setting("Above this score it joins, but does not represent")
    shared_labels: bool | None = _setting(
        "Give all offers of a product one label, whatever an alias or a role may hide", lasts=True
    )

    @classmethod
    def from_json(cls, stored: Json) -> "Recipe":
        return msgspec.convert(stored, cls)

    def to_json(self) -> Json:
        plain: Json = msgspec.json.decode(msgspec.json.encode(asdict(self)))
        return plain

    @property
    def settings(self) -> Settings:
        return Settings(self.similarity or "product", self.epsilon, self.eta, self.rules or ())

    def named_by(self, setting: str) -> tuple[str, ...]:
        names = getattr(self, setting) or ()
        return (names,) if isinstance(names, str) else tuple(dict.fromkeys(filter(None, names)))

    @property
    def roles(self) -> dict[str, tuple[str, ...]]:
        """The fields that are read, by their role."""
        roles = {each.role: self.named_by(name) for name, each in SETTINGS.items() if each.role}
        roles[CONDITION] = tuple(each.field for each in self.price_conditions)
        for role in (details.ATTRIBUTE, CONDITION, RECORD):
            roles |= {role + name: (name,) for name in roles.pop(role)}
        return {role: names for role, names in roles.items() if names}

    @property
    def price_conditions(self) -> list[Condition]:
        return list(map(Condition.parsed, self.named_by("price_if")))

    @property
    def shown_fields(self) -> list[str]:
        shown = (name for name, each in SETTINGS.items() if each.is_shown)
        return list(dict.fromkeys(field for name in shown for field in self.named_by(name)))

    def over(self, stored: "Recipe | None") -> "Recipe":
        """With `fields` a recipe is complete; without, it amends the stored one."""
        titles = self.named_by("fields") or (stored.fields if stored and not self.fields else ())
        if not titles:
            raise InputError("Name the field that holds the offers' titles with --field.")
        kept = {
            name: getattr(stored, name)
            for name, each in SETTINGS.items()
            if stored and getattr(self, name) is None and (each.lasts or not self.fields)
        }
        return replace(self, fields=titles, **kept)._settled()

    def reads_like(self, other: "Recipe") -> bool:
        """Whether the two see the same offer in a document."""
        telling = (name for name, each in SETTINGS.items() if each.role and not each.lasts)
        return all(self.named_by(name) == other.named_by(name) for name in telling)

    def changes_from(self, stored: "Recipe") -> list[str]:
        """The differences that call for a rebuild."""
        before, after = stored.to_json(), self.to_json()
        return [
            "the rules were others"
            if name == "rules"
            else f"{name.replace('_', ' ')} was {before[name]!r} and is now {after[name]!r}"
            for name, each in SETTINGS.items()
            if before[name] != after[name] and not each.lasts
        ]

    def _settled(self) -> "Recipe":
        """Checked, and with one spelling for each choice. An empty name takes a field away."""
        spelt: Json = {
            name: names[0] if len(names := self.named_by(name)) == 1 else names or None
            for name, each in SETTINGS.items()
            if each.role not in ("", TITLE)
        }
        spelt |= {"master": self.master or None, "rules": checked_rules(self.rules or ()) or None}
        spelt |= {"own_analyzer": self.own_analyzer or None, "similarity": self.settings.similarity}
        for name in ("attribute_field", "record_field", "price_if"):
            if len(self.named_by(name)) > details.MAX_ATTRIBUTES:
                what = "conditions" if name == "price_if" else f"{name.replace('_', ' ')}s"
                raise InputError(f"Name at most {details.MAX_ATTRIBUTES} {what}.")
        if self.price_conditions and not self.price_field:
            raise InputError("--price-if needs --price-field. To end it, pass --price-if ''.")
        has_categories = self.category_field or self.partition_field
        if not has_categories and any(rule.category for rule in self.rules or ()):
            raise InputError("A rule names a category. Say where that is with --category-field.")
        return replace(self, **spelt)


SETTINGS: dict[str, Setting] = {each.name: each.metadata["setting"] for each in fields(Recipe)}
