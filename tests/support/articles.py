"""A small index in which "jaguar" means three things."""

from tests.support.indices import create_index

TOPICS = {
    "car": ("Jaguar sports car", "The sports car dealer offers a test drive"),
    "cat": ("Jaguar rainforest predator", "The rainforest predator hunts along the river"),
    "guitar": ("Jaguar electric guitar", "The electric guitar has a maple neck"),
}
PER_TOPIC = 8
JAGUAR = {"match": {"title": "jaguar"}}
TEXT = {"type": "text"}


def articles():
    """Ids are the topic and a number. Titles differ in length, so scores differ too."""
    return {
        f"{topic}-{n}": {
            "title": " ".join([title, *(f"{n}{at}{len(topic)}" for at in range(n))]),
            "text": text,
            "topic": topic,
            "rank": n * len(TOPICS) + place,
        }
        for n in range(PER_TOPIC)
        for place, (topic, (title, text)) in enumerate(TOPICS.items())
    }


def create_articles(engine, name):
    properties = {"title": TEXT, "text": TEXT, "topic": {"type": "keyword"}}
    return create_index(engine, name, properties | {"rank": {"type": "integer"}}, articles())


def clustered(body=None, **options):
    """A search for jaguars with `ext.clusters`."""
    clusters = {"fields": ["title", "text"], **options}
    return {"query": JAGUAR, **(body or {}), "ext": {"clusters": clusters}}


def ids(hits):
    return [hit["_id"] for hit in hits]


def members(reply):
    """The groups as sorted lists of ids, in sorted order."""
    return sorted(sorted(ids(group["hits"])) for group in reply["clusters"]["groups"])


BY_TOPIC = [[f"{topic}-{n}" for n in range(PER_TOPIC)] for topic in TOPICS]


def create_kettles(engine, name):
    """Electric kettles of two materials, among other goods. An id is a kind and a number."""
    titles = ["Electric kettle, glass", "Electric kettle, steel", "Garden hose", "Desk lamp"]
    documents = {
        f"{title.split()[-1]}-{n}": {"title": title, "price": 10 * at + n}
        for at, title in enumerate(titles)
        for n in range(3)
    }
    return create_index(engine, name, {"title": TEXT}, documents)
