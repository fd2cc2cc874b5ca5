"""Taking people's verdicts on pairs of offers, with effect at once."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from clustercar.catalogue.editing import (
    Edit,
    check_repetition,
    concluded,
    decisions_on,
    editing,
    next_sequence,
    save_decision,
)
from clustercar.catalogue.ledger.segments import SegmentedLedger
from clustercar.catalogue.listing import described_verdict
from clustercar.catalogue.lookup import partition_value, partitions_holding
from clustercar.catalogue.place.rulings import title_hash
from clustercar.catalogue.read.fields import key_field_of
from clustercar.catalogue.state.corrections import decision_id
from clustercar.catalogue.state.reviews import Decisions, Judged, Review, Standing, Verdict
from clustercar.catalogue.state.views import View
from clustercar.engine.client import Engine, Json
from clustercar.engine.scan import hits_with_ids
from clustercar.errors import InputError
from clustercar.jobs.changes.keys import stable_hash
from clustercar.jobs.changes.partitions import Partition

MAX_VERDICTS = 200_000
# Past so many verdicts in a batch, or offers in their products, an undo clusters those again.
_MOST_RESTORABLE, _MOST_RESTORED = 1_000, 500
_PROBLEMS_SHOWN, _LONGEST_NUMBER = 5, 14


class Answer(NamedTuple):
    place: str
    """Where it stands in what the user gave, for a message."""
    name: str
    other_name: str
    same: bool


def judge(
    engine: Engine,
    index: str,
    answers: Sequence[Answer],
    pass_over: Callable[[str], object] | None = None,
    request_id: str | None = None,
) -> Json:
    """Store all of them or, if one cannot be used, none.

    With `pass_over`, that is told of each that cannot be used, and the others are stored.
    """
    if not 0 < len(answers) <= MAX_VERDICTS:
        raise InputError(
            f"Give from 1 to {MAX_VERDICTS:,} verdicts at a time, not {len(answers):,}."
        )
    with editing(engine, index) as (engine, view):
        id_, decisions = decision_id(request_id), decisions_on(engine, view)
        check_repetition(decisions, id_, "review")
        if earlier := decisions.review(id_):
            return apply_review(engine, view, earlier)
        verdicts = verdicts_from(engine, view, answers, pass_over)
        return apply_review(engine, view, Review.new(id_, next_sequence(engine, view), verdicts))


def verdicts_from(
    engine: Engine,
    view: View,
    answers: Sequence[Answer],
    pass_over: Callable[[str], object] | None = None,
) -> list[Verdict]:
    found = _Found(engine, view, {name for each in answers for name in each[1:3]})
    problems, verdicts = [], []
    for each in answers:
        if why := found.problem(each):
            problems.append(f"{each.place}: {why}")
        else:
            verdicts.append(found.verdict(each, restorable=len(answers) <= _MOST_RESTORABLE))
    if pass_over is None or not verdicts:
        refuse_verdicts(problems)
    else:
        for problem in problems:
            pass_over(problem)
    return verdicts


def apply_review(engine: Engine, view: View, review: Review) -> Json:
    homes = [each.partition for each in review.verdicts]
    is_undone = all(each.undone_at is not None for each in review.verdicts)
    return _applied(engine, view, review, homes, len(homes)) | {"undone": is_undone}


def refuse_verdicts(problems: list[str]) -> None:
    if problems:
        more = len(problems) - _PROBLEMS_SHOWN
        shown = "; ".join(problems[:_PROBLEMS_SHOWN]) + (f"; and {more:,} more" if more > 0 else "")
        raise InputError(f"No verdict was stored. {shown}.")


def undo_verdicts(engine: Engine, view: View, decisions: Decisions, id_: str) -> Json | None:
    """None unless `id_` names a verdict in force, or a batch that has one."""
    for review in (each for each in decisions.reviews if id_.startswith(each.id)):
        verdicts, at = list(review.verdicts), next_sequence(engine, view)
        numbers = [
            number
            for number, each in enumerate(verdicts)
            if each.undone_at is None and id_ in (review.id, review.id_of(number))
        ]
        if not numbers or (review.mark and id_ != review.id):
            return None
        for number in numbers:
            verdicts[number] = msgspec.structs.replace(verdicts[number], undone_at=at)
        homes = [verdicts[number].partition for number in numbers]
        homes += partitions_holding(engine, view, [verdicts[each].offer.id for each in numbers])
        mark = review.mark and msgspec.structs.replace(review.mark, undone=True)
        undone = msgspec.structs.replace(review, verdicts=verdicts, mark=mark)
        outcome = _applied(engine, view, undone, homes, len(numbers)) | {"undone": True}
        return outcome if id_ == review.id else outcome | described_verdict(undone, numbers[0])
    return None


def _applied(engine: Engine, view: View, review: Review, homes: list[str], count: int) -> Json:
    decisions = save_decision(engine, view, review)
    outcomes = [edit.apply(decisions) for edit in Edit.opened(engine, view, homes)]
    return {
        "id": review.id,
        "kind": review.kind,
        "created": review.created,
        "verdicts": count,
        "overruled": sum(each.overruled for each in outcomes),
    } | concluded(engine, view, review.kind, outcomes)


class _Found:
    """The offers that some names stand for."""

    def __init__(self, engine: Engine, view: View, names: set[str]) -> None:
        self._view, self._field = view, key_field_of(view.indices, view.clustered.recipe)
        self._hits = self._by_name(engine, {name: _readings(view, name) for name in names})
        unknown = (name for name in names if not self._hits[name] and name.isdecimal())
        self._hits |= self._by_name(engine, {name: _with_lost_zeros(name) for name in unknown})
        self._offers: dict[str, tuple[Judged, str]] = {}
        self._ledgers: dict[str, SegmentedLedger] = {}
        by_partition = defaultdict(list)
        for name, hits in self._hits.items():
            if len(hits) == 1:
                home = Partition(self._field, partition_value(hits[0], self._field))
                by_partition[home.name].append(name)
        for edit in Edit.opened(engine, view, by_partition):
            edit.targets()  # Refuses before anything is stored.
            self._note(edit.stored.segments, edit.partition.name, by_partition[edit.partition.name])

    def problem(self, answer: Answer) -> str | None:
        for name in (answer.name, answer.other_name):
            if not (hits := self._hits[name]):
                return f"{self._view.name!r} has no offer {name!r}"
            if len(hits) > 1:
                spelt = " or ".join(f"{hit['_index']}/{hit['_id']}" for hit in hits[:2])
                return f"{name!r} may be {spelt}, so write it in that way"
            if name not in self._offers:
                return f"offer {name!r} is new since the last run of `clustercar cluster`"
        (offer, home), (other, other_home) = map(self._offers.__getitem__, answer[1:3])
        if offer == other and not answer.same:
            return f"{answer.name!r} cannot differ from itself"
        if home != other_home and answer.same:
            field = self._view.clustered.recipe.partition_field
            return (
                f"these offers differ in {field!r}, the partition field, so they are never joined"
            )
        return None

    def verdict(self, answer: Answer, restorable: bool) -> Verdict:
        (offer, home), (other, _) = self._offers[answer.name], self._offers[answer.other_name]
        verdict = Verdict(offer, other, answer.same, home)
        segments, products = self._ledgers[home], np.array([offer.product, other.product])
        if verdict.agreed or not restorable or segments.size_of(products) > _MOST_RESTORED:
            return verdict
        ledger = segments.products(products)
        columns = ledger.rows.id_hash, ledger.rows.fingerprint, ledger.product, ledger.score
        before = map(Standing, *(column[ledger.live].tolist() for column in columns))
        return msgspec.structs.replace(verdict, before=tuple(before))

    def _by_name(
        self, engine: Engine, readings: dict[str, list[tuple[str | None, str]]]
    ) -> dict[str, list[Json]]:
        by_id = defaultdict(list)
        ids = (id_ for each in readings.values() for _, id_ in each)
        fields = [self._field] if self._field else []
        for hit in hits_with_ids(engine, self._view.name, ids, docvalue_fields=fields):
            by_id[hit["_id"]].append(hit)
        return {
            name: [hit for at, id_ in each for hit in by_id[id_] if at in (None, hit["_index"])]
            for name, each in readings.items()
        }

    def _note(self, segments: SegmentedLedger, partition: str, names: list[str]) -> None:
        self._ledgers[partition] = segments
        hits = (self._hits[name][0] for name in names)
        addresses = [(hit["_index"], hit.get("_routing", ""), hit["_id"]) for hit in hits]
        keys = np.array([stable_hash(*each) for each in addresses])
        rows = (ledger := segments.with_keys(keys)).rows_of(keys)
        for name, (index, routing, id_), row in zip(names, addresses, rows.tolist(), strict=True):
            if row >= 0:
                fingerprint, product = int(ledger.rows.fingerprint[row]), int(ledger.product[row])
                judged = Judged(index, id_, routing, fingerprint, title_hash(ledger, row), product)
                self._offers[name] = judged, partition


def _readings(view: View, name: str) -> list[tuple[str | None, str]]:
    """An id, or INDEX/ID."""
    index, _, id_ = name.partition("/")
    is_named = id_ and any(each.name == index for each in view.indices)
    return [(None, name), (index, id_)] if is_named else [(None, name)]


def _with_lost_zeros(name: str) -> list[tuple[str | None, str]]:
    """A spreadsheet takes 0123 for a number, and saves 123."""
    return [(None, name.zfill(width)) for width in range(len(name) + 1, _LONGEST_NUMBER + 1)]
