"""Support tickets on a few subjects, and an index of them."""

import random
from collections import defaultdict

from clustercar.corpus.indices import summary_index
from tests.support.indices import hits
from tests.support.shop import Shop

SUBJECTS = {
    "password": "password reset: login page, locked account, reset link, security question, email",
    "invoice": "monthly invoice: billing address, tax number, payment date, wrong amount, refund",
    "parcel": "parcel delivery: tracking number, courier, damaged box, pickup point, long delay",
    "printer": "printer driver: paper jam, toner cartridge, print queue, blank pages, usb cable",
}
SOLAR = {"solar": "solar inverter: roof panels, grid feed, battery storage, low yield, shading"}
_FRAMES = ("{0}: {1} and {2}", "Trouble with the {0}, after the {1}", "{1} of my {0}, {2}")


def tickets(each=20, subjects=SUBJECTS, first=0):
    found = {}
    for subject, description in subjects.items():
        name, _, things = description.partition(": ")
        for number in range(first, first + each):
            chance = random.Random(f"{subject}{number}")
            text = chance.choice(_FRAMES).format(name, *chance.sample(things.split(", "), 2))
            found[f"{subject}-{number}"] = {"title": text, "category": subject}
    return found


class Desk(Shop):
    """`cluster` and its kin run `topics` here."""

    def arguments(self, *options):
        return ("topics", self.name, "--field", "title", "--in-place", *options)

    def edit(self, *options):
        return self.commands.json("topics", self.name, *options)

    def topics(self):
        sources = self.sources().items()
        return {id_: source.get("clustercar", {}).get("topic") for id_, source in sources}

    def subjects(self):
        """By each topic's label, the true subjects of its documents."""
        found = defaultdict(set)
        for id_, topic in self.topics().items():
            found[topic and topic["label"]].add(id_.partition("-")[0])
        return dict(found)

    def summary(self):
        return {hit["_id"]: hit["_source"] for hit in hits(self.engine, summary_index(self.name))}
