"""The few words whose meaning matching knows in advance. None is a brand or a shop's habit."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# What a term is. Each kind has its own weight.
WORD, LETTERS, NUMBER, LONG_NUMBER, CODE, QUANTITY, VARIANT, COLOUR, ACCESSORY, FOR = range(10)

# Per dimension, its units by their size in the unit that titles use most.
# The first few say how much of a product one buys; the others describe it.
_SIZES: list[dict[float, str]] = [
    {1: "gb go гб", 1000: "tb тб"},
    {1: "l lt ltr litre litres liter liters litri litro litros л", 0.001: "ml мл", 0.01: "cl"},
    {1: "kg kgs кг", 0.001: "g gr gram grams gramm г", 0.000001: "mg"},
    {1: "oz", 16: "lb lbs"},
    {1: "user users"},
    {1: "pack pk pcs pieces piece stuck ct шт"},
]
_UNITS: list[dict[float, str]] = [
    *_SIZES,
    {1: "mb mo мб", 0.001: "kb"},
    {1: "cm см", 0.1: "mm мм", 100: "m metre metres meter meters м"},
    {1: "inch inches zoll pouces pollici pulgadas", 12: "ft feet foot"},
    {1: "ghz ггц", 0.001: "mhz мгц"},
    {1: "hz гц"},
    {1: "w watt watts вт", 1000: "kw квт"},
    {1: "v volt volts"},
    {1: "mah мач", 1000: "ah"},
    {1: "mp mpx megapixel megapixels"},
    {1: "rpm spin", 1000: "k"},
    {1: "port ports"},
]
LAST_SIZE = len(_SIZES)
# Words that name another model of a range, or another edition. Commas join synonyms.
_VARIANTS = (
    "plus pro,professional max mini lite xl xs xr se ti xt super air slim ii iii iv deluxe premium "
    "upgrade,upg"
)
_COLOURS = """
    black,blk,schwarz,noir,nero,negro,zwart,черныи  white,wht,weiss,blanc,bianco,blanco,wit,белыи
    silver,silber,argent,argento,plata,zilver  grey,gray,grau,gris,grigio,grijs,серыи
    red,rot,rouge,rosso,rojo,rood,красныи  blue,blau,bleu,blu,azul,blauw,синии
    green,grun,vert,verde,groen,зеленыи  yellow,gelb,jaune,giallo,amarillo,geel  pink,rosa,roze
    brown,braun,marron,bruin  gold  purple  orange  cyan  magenta  cream  beige
"""
_ACCESSORIES = (
    "case,cover,hulle,coque,etui,custodia,funda,hoes,hoesje,чехол "
    "protector charger strap holder bag sleeve replacement spare refill"
)
_FOR = "for,fur,fuer,pour,para,voor,dla,для,compatible,fits"

KIND_NAMES = (
    "word", "letters", "number", "code", "code", "quantity", "variant", "colour", "accessory",
)  # fmt: skip
UNIT_NAMES = ["", *(sizes[1].split()[0] for sizes in _UNITS)]


class KnownWords(NamedTuple):
    """Parallel arrays over `SPELLINGS`."""

    kind: NDArray[np.int8]
    same_as: NDArray[np.int32]
    dimension: NDArray[np.int8]  # 0 for a word that is no unit
    scale: NDArray[np.float64]


def _tabulate() -> tuple[list[str], KnownWords]:
    rows: list[tuple[str, int, int, int, float]] = []
    for dimension, sizes in enumerate(_UNITS, start=1):
        for scale, units in sizes.items():
            for unit in units.split():
                rows.append((unit, WORD, len(rows), dimension, scale))
    kinds = {VARIANT: _VARIANTS, COLOUR: _COLOURS, ACCESSORY: _ACCESSORIES, FOR: _FOR}
    for kind, entries in kinds.items():
        for synonyms in entries.split():
            first = len(rows)
            rows.extend((word, kind, first, 0, 0) for word in synonyms.split(","))
    spellings, kind_of, same_as, dimension_of, scale_of = zip(*rows, strict=True)
    return list(spellings), KnownWords(
        np.array(kind_of, np.int8),
        np.array(same_as, np.int32),
        np.array(dimension_of, np.int8),
        np.array(scale_of, np.float64),
    )


SPELLINGS, KNOWN = _tabulate()
