"""Random merges, splits, undos, edits, deletes and rebuilds, beside a model of plain sets."""

import os
import random

import pytest

from clustercar.catalogue.state import ledgers
from clustercar.offers import clustering
from clustercar.offers.score import fixed_statistics
from tests.support.shop import titled

NAMES = {
    "k": "Norvik K200 kettle",
    "p": "Zenta M30 smartphone",
    "d": "Orla DW450 dishwasher",
    "t": "Brava TX900 toaster",
}
ADDITIONS = ("", "original", "boxed", "sealed", "genuine")
SEEDS = int(os.environ.get("CLUSTERCAR_TEST_SEEDS", "5"))


class Model:
    """An edit only rewords, so nothing but a correction may move an offer between products."""

    def __init__(self, shop, chance):
        self.shop, self.chance, self.commands = shop, chance, shop.commands
        self.titles = {f"{kind}{n}": self.wording(kind) for kind in NAMES for n in range(3)}
        shop.create(titled(self.titles)).cluster()
        self.products = {frozenset(id_ for id_ in self.titles if id_[0] == kind) for kind in NAMES}
        self.history = []
        """Each correction in force, and the products before it, while those are known."""

    def wording(self, kind):
        return f"{NAMES[kind]} {self.chance.choice(ADDITIONS)}".strip()

    def some_product(self, smallest=1):
        products = sorted(sorted(each) for each in self.products if len(each) >= smallest)
        return self.chance.choice(products) if products else []

    def record(self, kind, named, products):
        made = self.commands.json(kind, self.shop.name, *named)
        self.history.append([made["id"], self.products])
        self.products = products

    def merge(self):
        if (one := self.some_product()) != (other := self.some_product()):
            joined = self.products - {frozenset(one), frozenset(other)} | {frozenset(one + other)}
            self.record("merge", [self.chance.choice(one), self.chance.choice(other)], joined)

    def split(self):
        if offers := self.some_product(2):
            moved = frozenset(self.chance.sample(offers, self.chance.randrange(1, len(offers))))
            whole = frozenset(offers)
            self.record("split", sorted(moved), self.products - {whole} | {moved, whole - moved})

    def undo_the_newest(self):
        if self.history:
            correction, before = self.history.pop()
            self.commands.json("corrections", self.shop.name, "--undo", correction)
            if before is None:
                self.products = self.shop.products()
            else:
                self.products = {each.intersection(self.titles) for each in before} - {frozenset()}

    def undo_an_older_one(self):
        if len(self.history) > 1:
            entry = self.chance.choice(self.history[:-1])
            result = self.commands.run("corrections", self.shop.name, "--undo", entry[0])
            if result.exit_code:
                assert "Undo that one first" in result.stderr
            else:
                self.history.remove(entry)
                self.forget_the_past()

    def edit(self):
        id_ = self.chance.choice(sorted(self.titles))
        self.titles[id_] = self.wording(id_[0])
        self.shop.update(id_, title=self.titles[id_])
        self.shop.cluster()

    def delete(self):
        if len(self.titles) > 6:
            del self.titles[id_ := self.chance.choice(sorted(self.titles))]
            self.shop.delete(id_)
            self.shop.cluster()
            self.products = {each - {id_} for each in self.products} - {frozenset()}

    def rebuild(self):
        self.shop.cluster("--rebuild")

    def forget_the_past(self):
        self.products = self.shop.products()
        for entry in self.history:
            entry[1] = None

    def check(self):
        assert self.shop.products() == self.products
        listed = self.commands.json("corrections", self.shop.name)["corrections"]
        assert [each["id"] for each in listed] == [entry[0] for entry in self.history]
        labels, summary = self.shop.labels(), self.shop.summary()
        for product in self.products:
            (label,) = {labels[id_] for id_ in product}
            assert set(label.lower().split()) <= {
                word for id_ in product for word in self.titles[id_].lower().split()
            }
        assert sorted(each["offers"] for each in summary.values()) == sorted(
            map(len, self.products)
        )


@pytest.fixture
def in_parts(monkeypatch):
    """Even this small ledger is changed in parts and stored in segments."""

    def part(stored, *wanted):
        return ledgers._PartialDraft(stored, stored.segments.part(*wanted))

    monkeypatch.setattr(clustering, "FEWEST_TO_FIX", 2)
    monkeypatch.setattr(fixed_statistics, "STALE_SHARE", 1000)
    monkeypatch.setattr(ledgers.StoredLedger, "part", part)


STEPS = ["merge", "split", "undo_the_newest"] * 2 + [
    "undo_an_older_one",
    "edit",
    "delete",
    "rebuild",
]


@pytest.mark.parametrize("seed", range(SEEDS))
def test_products_follow_the_model(new_shop, seed, request):
    if seed % 2:
        request.getfixturevalue("in_parts")
    chance = random.Random(seed)
    model = Model(new_shop(), chance)
    for step in chance.choices(STEPS, k=20) + ["undo_the_newest"] * 8:
        print(step, sorted(map(sorted, model.products)))
        getattr(model, step)()
        model.check()
