"""A small clustered catalogue: a kettle, a toaster, and a phone in two capacities."""

from tests.support.indices import create_index, hits

MAPPING = {"title": {"type": "text"}, "shop": {"type": "keyword"}, "price": {"type": "integer"}}
OFFERS = {
    "k1": {"title": "Norvik K200 kettle", "shop": "north", "price": 49},
    "k2": {"title": "Kettle Norvik K200", "shop": "south", "price": 39},
    "k3": {"title": "Norvik K200 electric kettle", "shop": "west", "price": 45},
    "t1": {"title": "Brasko T950 toaster", "shop": "north", "price": 25},
    "t/2": {"title": "Toaster Brasko T950", "shop": "south", "price": 27},
    "small": {"title": "Zenta M30 128GB", "shop": "north", "price": 199},
    "large": {"title": "Zenta M30 256GB", "shop": "west", "price": 259},
}


def unclustered_catalogue(engine, name, offers=OFFERS):
    return create_index(engine, name, MAPPING, offers)


def small_catalogue(engine, clustercar, name, *options, offers=OFFERS):
    unclustered_catalogue(engine, name, offers)
    clustercar.json("cluster", name, "--field", "title", "--in-place", *options)
    return name


def product_ids(engine, name):
    return {
        hit["_id"]: hit["_source"].get("clustercar", {}).get("id") for hit in hits(engine, name)
    }


def doubtful_offers(lines=12):
    """In each line, titles that leave out or add words, so that many pairs are in doubt."""
    endings = ("kettle 1.7 l", "kettle steel", "Pro kettle", "")
    return {
        f"{line}-{number}": {
            "title": f"Orla K{210 + 17 * line} {ending}".strip(),
            "shop": ("north", "south", "west", "east")[number],
            "price": 30 + line + 4 * number,
        }
        for line in range(lines)
        for number, ending in enumerate(endings)
    }
