"""The numbers that `python -m fitting.groups` chooses, and writes to constants.json."""

import json
from pathlib import Path
from typing import NamedTuple

FILE = Path(__file__).with_name("constants.json")


class Constants(NamedTuple):
    # A token's weight, beside a plain noun's 1.
    adjective_weight: float
    verb_weight: float
    number_weight: float
    capital_weight: float
    beside_query_weight: float
    title_weight: float
    furniture_weight: float
    ideograph_weight: float  # of each character of a word, which is also a term
    repeat_power: float  # below 1, a repeated word counts less than twice

    own_weight: float  # of a hit among its own neighbours
    common_share: float  # how much of the mean hit is taken from every hit
    min_likeness: float  # of two hits of a topic
    min_closeness: float  # of a hit to the group that it joins
    embedding_odds: float  # of embeddings against words, where neighbours have a cosine of 0.5
    embedding_trust_power: float  # how fast those odds follow that cosine

    longer_label_appeal: float
    label_cover_power: float  # below 1, a label may cover fewer hits if it reads better
    exact_cover_power: float  # what a label that must be true of all hits loses with those it lacks
    phrase_appeal_power: float  # the phrases after the label are there to cover the other hits
    min_precision: float  # the least share of a phrase's hits that must lie in the group it names
    name_pull: float  # added to a hit's likeness with a group whose phrase it holds
    min_tiny_strength: float
    unnamed_per_named: float  # hits of a group that hold none of its phrases, for each that does
    unlabelled_per_labelled: float  # the same for its label
    embedding_leeway: float  # times as many of both, where embeddings vouch for the hits
    ideograph_leeway: float  # the same for the first, where hits also share parts of words


FITTED = Constants(**json.loads(FILE.read_text("utf-8")))
