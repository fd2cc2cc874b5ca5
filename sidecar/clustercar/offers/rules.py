"""What a user knows of their catalogue, as a list of rules."""

import re
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from clustercar.errors import InputError
from clustercar.text import word_lists
from clustercar.text.offer_terms import offer_terms

MAX_RULES, MAX_PHRASES, MAX_WORDS, MAX_FILE_BYTES = 20_000, 100_000, 8, 5_000_000
_HEADER = re.compile(r"^[ \t]*\[\[[ \t]*rule[ \t]*\]\]", re.MULTILINE)


class Rule(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    name: str = ""
    category: str = ""
    """The rule holds for the offers of this category, or else for all."""
    synonyms: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    exclusive: tuple[str, ...] = ()
    must_agree: tuple[str, ...] = ()
    need_not_agree: tuple[str, ...] = ()

    @property
    def phrases(self) -> tuple[str, ...]:
        return (*self.synonyms, *self.ignore, *self.exclusive)


Rules = tuple[Rule, ...]


def rule_name(rules: Rules, number: int) -> str:
    return rules[number].name or f"rule {number + 1}"


def attributes_named(names: Sequence[str]) -> list[str]:
    """A name stands for one attribute, or for all that have its kind of conflict."""
    wanted = {name.strip().lower().replace("color", "colour").replace(" ", "_") for name in names}
    listed = word_lists.attributes()
    return [name for name, each in listed.items() if wanted & {name, each["conflict"]}]


def read_rules(path: Path) -> Rules:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path} is larger than the {MAX_FILE_BYTES:,} bytes of a rules file.")
        text = path.read_text("utf-8-sig")
        content = tomllib.loads(text)
    except (OSError, UnicodeDecodeError, tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"Cannot read the rules in {path} as TOML in UTF-8: {error}.") from None
    listed = content.pop("rule", [])
    if content or not isinstance(listed, list):
        stray = next(iter(content), "rule")
        raise InputError(f"In {path}, {stray!r} is in no rule. Open each rule with [[rule]].")
    lines, line, end = [], 1, 0
    for header in _HEADER.finditer(text):
        line, end = line + text.count("\n", end, header.start()), header.start()
        lines.append(f" (line {line} of {path})")
    return checked_rules(listed, lines)


def checked_rules(listed: Sequence[Any], places: Sequence[str] = ()) -> Rules:
    """From tables, or from rules that nobody has checked yet."""
    rules: list[Rule] = []
    meanings: dict[tuple[str, ...], int] = {}
    for number, given in enumerate(listed[: MAX_RULES + 1]):
        place = f"Rule {number + 1}{''.join(places[number : number + 1])}"
        try:
            rules.append(rule := msgspec.convert(given, Rule))
        except msgspec.ValidationError as error:
            keys = ", ".join(Rule.__struct_fields__)
            raise InputError(f"{place}: {error}. A rule's keys are {keys}.") from None
        if mistake := _mistake_in(rule):
            raise InputError(f"{place}: {mistake}")
        for phrase in (*rule.synonyms, *rule.ignore):
            key = (rule.category.casefold(), *offer_terms(phrase))
            if (earlier := meanings.setdefault(key, number)) != number:
                raise InputError(f"{place}: rule {earlier + 1} has {phrase!r} too. Make them one.")
    if len(rules) > MAX_RULES or sum(len(rule.phrases) for rule in rules) > MAX_PHRASES:
        raise InputError(f"Give at most {MAX_RULES:,} rules, with {MAX_PHRASES:,} phrases in all.")
    return tuple(rules)


def _mistake_in(rule: Rule) -> str | None:
    if not (rule.phrases or rule.must_agree or rule.need_not_agree):
        return f"it needs one of {', '.join(Rule.__struct_fields__[2:])}."
    for key in ("synonyms", "exclusive"):
        if len(getattr(rule, key)) == 1:
            return f"{key} needs at least two phrases, each in its own quotes."
    for phrase in rule.phrases:
        if not 0 < len(offer_terms(phrase)) <= MAX_WORDS:
            return f"{phrase!r} must have from 1 to {MAX_WORDS} words."
    for name in (*rule.must_agree, *rule.need_not_agree):
        if not attributes_named([name]):
            listed = word_lists.attributes()
            known = sorted({*listed, *(each["conflict"] for each in listed.values())})
            return f"there is no attribute {name!r}. Choose from {', '.join(known)}."
    if both := {*attributes_named(rule.must_agree)} & {*attributes_named(rule.need_not_agree)}:
        return f"{min(both)!r} is under both must_agree and need_not_agree."
    return None
