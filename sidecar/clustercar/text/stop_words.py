"""Words that bound a phrase, and words that say nothing of a topic."""

from functools import cache

import stopwordsiso

# English has a tagger, so its list can be short: function words only.
_ENGLISH = """
    a about above across after again against ago all almost along already also although always
    am amid among an and another any anybody anyone anything anywhere are around as at be because
    been before behind being below beneath beside besides between beyond both but by can cannot
    could despite did do does doing done down during each eg either else enough etc even ever
    every everybody everyone everything everywhere except few for from further get gets getting
    got had has have having he hence her here hers herself him himself his how however i ie if in
    include included includes including inside instead into is it its itself just least less let
    like lot lots many may me might more most much must my myself near neither never no nobody none
    nor not nothing now of off often on once one ones only onto or other others our ours ourselves
    out outside over own per perhaps please plus quite rather same several shall she should since
    so some somebody someone something sometimes still such than that the their theirs them
    themselves then there therefore these they this those though through throughout thus till to
    too toward towards under unless unlike until up upon us various versus very via vs was we well
    were what whatever when whenever where whereas wherever whether which while who whoever whom
    whose why will with within without would yes yet you your yours yourself yourselves
"""

# In capitals, these are names.
ACRONYMS = frozenset({"US", "IT", "WHO"})

# The published lists were made by frequency, and hold nouns that people do search for.
_NOT_STOP_WORDS = {
    "cs": "design email zprávy",
    "da": "mand tag",
    "de": """
        beispiel ei gott jahr jahre mann mensch menschen ordnung recht rechte teil uhr wissen
        zeit
    """,
    "es": "acuerdo cuenta empleo estado estados lugar momento pais poder tiempo trabajo valor",
    "fr": """
        bas dos droite effet essai force mine mot parole personne pièce sein tente valeur voie état
    """,
    "it": "citta città consiglio forza futuro mondo ore paese piedi tempo uomo vita",
    "no": "arbeid folk makt",
    "pt": "caminho conselho corrente estado noite obra povo sistema tempo trabalho valor viagem",
    "ru": """
        белый вечер взгляд вид вода война вопрос время глаз голова голос город дверь дело деньги
        дом дорога друг душа жена женщина жизнь земля имя книга комната лицо люди мать машина место
        мир мира москва народ нога ночь окно отец плечо пол путь работа ребенок россия рука русский
        свет сила слово советский стол страна улица утро час человек
    """,
    "tr": "iş kaynak yüz",
}

_MORE_STOP_WORDS = {"tr": "hakkında içinde konusunda üzerinde üzerinden üzerine yanı yönelik"}

# What pages and shops say of themselves. Such a word may be part of a label, never all of it.
_FURNITURE = {
    "da": "forside hjemmeside klik læs side velkommen",
    "de": """
        angebot angebote homepage impressum informationen kaufen seite versand webseite
        willkommen
    """,
    "en": """
        account area article articles available best browse buy check click com company contact
        content copyright day days description detail details encyclopedia faq feature find first
        free full good great group help home homepage html http index info information issue item
        items latest learn link links list location log login look main member menu name navigation
        net new news next number official online org overview page pages part pdf people place
        policy previous privacy product provide quality range read related reserved resource
        resources result results rights search see selection service sign site sites source thing
        things three time title today top two type update updated use user variety view visit way
        web webpage website welcome wiki world www year years
        january february april june july august september october november december
        jan feb mar apr jun jul aug sep sept oct nov dec inc llc ltd
        monday tuesday wednesday thursday friday saturday sunday
    """,
    "es": "bienvenido bienvenidos comprar información inicio oficial página sitio web",
    "fi": "etusivu kotisivu lue sivu tervetuloa",
    "fr": "accueil acheter bienvenue information officiel page site web",
    "hu": "főoldal honlap kezdőlap oldal weboldal",
    "it": "benvenuti benvenuto informazioni pagina sito ufficiale web",
    "nl": "homepage informatie kopen pagina website welkom",
    "no": "forside hjemmeside klikk les side velkommen",
    "pt": "comprar informação início oficial página site web",
    "ro": "acasă informații oficial pagina site web",
    "ru": "главная информация купить официальный сайт страница",
    "sv": "hemsida klicka läs sida startsida välkommen",
    "tr": """
        anasayfa bilgi bilgiler firma firması hoşgeldiniz iletişim resmi sayfa sayfası site
        sitesi web yer
    """,
}


@cache
def stop_words(code: str) -> frozenset[str]:
    if code == "en":
        return frozenset(_ENGLISH.split())
    words = frozenset(stopwordsiso.stopwords(code)).union(_MORE_STOP_WORDS.get(code, "").split())
    if code == "ro":  # The list has the older spelling, with a cedilla.
        words |= {word.replace("ş", "ș").replace("ţ", "ț") for word in words}
    return words.difference(_NOT_STOP_WORDS.get(code, "").split())


def furniture(code: str) -> list[str]:
    return _FURNITURE.get(code, "").split()
