"""The conflicts that a shared code outweighs. The longer it is, the more it settles."""

from clustercar.compiled import inner_kernel
from clustercar.offers.parse import attributes
from clustercar.offers.score import columns as c
from clustercar.offers.score.facts import Floats

# By `SHARED_CODE_LENGTH`, which is a tenth of a code's length.
_MODEL, _ARTICLE, _STOCK_NUMBER = 0.45, 0.65, 0.75


@inner_kernel
def shares_a_model(row: Floats) -> bool:
    """Then two sellers more likely describe different sides of one thing."""
    return bool(row[c.SHARED_CODE_LENGTH] >= _MODEL)


@inner_kernel
def shares_an_article(row: Floats) -> bool:
    """A code so long that it names the very article, in its edition and its usual pack."""
    return bool(row[c.SHARED_CODE_LENGTH] >= _ARTICLE)


@inner_kernel
def is_outweighed(row: Floats, column: int, question: int, both_state_it: bool) -> bool:
    if column == c.IN_MEASURE:
        return shares_a_model(row)
    if question == attributes.PACK and both_state_it:
        return bool(row[c.SHARED_CODE_LENGTH] >= _STOCK_NUMBER)
    is_a_detail = (
        question in (attributes.PACK, attributes.EDITION) or attributes.IS_PACKED[question]
    )
    return is_a_detail and shares_an_article(row)
