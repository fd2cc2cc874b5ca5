# ruff: noqa: E501
"""Labels that a shop or a library would show, in any language."""

import random

import pytest

from clustercar import OSFC
from clustercar.errors import InputError
from clustercar.search.clusters.options import read_group_request


def labelled(texts, query="", *, languages=None, **settings):
    texts = texts.split("|") if isinstance(texts, str) else texts
    groups = OSFC(**settings).cluster(texts, query, languages=languages)
    return {group.label: group.hits for group in groups}


def phrases(texts, query="", **settings):
    return {phrase for group in OSFC(**settings).cluster(texts, query) for phrase in group.phrases}


@pytest.mark.parametrize(
    ("query", "pattern", "names"),
    [
        ("camera", "{} camera x200, {}", ("zenta", "norvik", "swift")),
        ("jacket", "Jacket by {}, {}", ("Zenta", "Norvik", "Swift")),
        ("canapé", "canapé de {}, pour {}", ("zenta", "norvik", "orla")),
        ("oven", "the {} oven, {}", ("800w", "900w", "20l")),
        ("手机", "{}手机，{}", ("华为", "小米", "苹果")),
    ],
)
def test_a_brand_or_an_amount_is_true_of_all_its_hits(query, pattern, names):
    first, rival, other = names
    # The rival says all else that the first says.
    texts = [pattern.format(name, "very slowly, quickly") for name in [first] * 5 + [rival]]
    texts += [pattern.format(other, "gladly")] * 4
    groups = labelled(texts, query, label_filters=["* slowly", "* quickly", "* gladly"])
    assert [hits for label, hits in groups.items() if first.lower() in label.lower()] == [
        (0, 1, 2, 3, 4)
    ]


def test_in_prose_only_a_brand_or_exact_labels_keep_out_a_hit_that_lacks_the_label():
    wild = "it slowly grew up, and then quietly hunted, swam, climbed, slept, ate, ran and hid"
    road = "we gladly drove off, and soon braked, turned, parked, washed, sold, won and left"

    def group(title, **settings):
        texts = [(title, wild)] * 5 + [("On a beast", wild)] + [("On a car", road)] * 6
        return max(labelled(texts, **settings).items(), key=lambda item: 0 in item[1])

    assert group("On a big cat") == ("Big Cat", (0, 1, 2, 3, 4, 5))
    assert group("On a big cat", exact_labels=True) == ("Big Cat", (0, 1, 2, 3, 4))
    assert group("Zenta cat") == ("Zenta Cat", (0, 1, 2, 3, 4))


@pytest.mark.parametrize("name", ["Zenta Lynx", "Stone Brasko"])
def test_in_prose_a_brand_shows_by_its_capitals_inside_sentences(name):
    wild = "slowly grew up, and then quietly hunted, swam, climbed, slept, ate, ran and hid"
    road = "we gladly drove off, and soon braked, turned, parked, washed, sold, won and left"
    texts = [(f"On the {name}", f"so the {name} has {wild}")] * 5 + [("On a beast", wild)]
    assert labelled([*texts, *[("On a car", road)] * 6], "lynx")[name] == (0, 1, 2, 3, 4)


@pytest.mark.parametrize(
    ("written", "label"),
    [
        ("led tv", "LED TV"),
        ("64gb", "64GB"),
        ("2 tb", "2 TB"),
        ("usb hub", "USB Hub"),
        ("iphone case", "iPhone Case"),
        ("wasserkocher aus glas", "Wasserkocher aus Glas"),
    ],
)
def test_a_title_in_lower_case_is_cased(written, label):
    assert set(labelled([written, written, "lid"])) == {label}


@pytest.mark.parametrize(
    ("query", "endings", "labels"),
    [
        ("camera", ["camera blue", "camera body"], {"Blue", "Camera Body"}),
        ("kettle", ["kettle silver", "travel kettle"], {"Silver", "Travel Kettle"}),
        ("phone", ["256gb dual sim red", "6gb 64gb"], {"Dual SIM", "64GB"}),
    ],
)
def test_attributes_in_a_row_are_no_phrase(query, endings, labels):
    texts = [f"{query} m{n}{at} {end}" for at, end in enumerate(endings) for n in range(4)]
    assert set(labelled(texts, query)) == labels


@pytest.mark.parametrize(
    ("long", "short"), [("ultra hd", "4k uhd"), ("solid state drive", "ssd"), ("wi-fi", "wifi")]
)
def test_a_short_form_is_no_second_label(long, short):
    texts = [f"k{n} with {long}" for n in range(6)] + [f"m{n} with {short}" for n in range(4)]
    assert list(labelled([*texts, "n1 stand", "n2 stand"]).values()) == [
        (0, 1, 2, 3, 4, 5),
        (10, 11),
    ]


def test_abstracts_on_one_subject_are_not_named_by_what_all_papers_say():
    subjects = ("panel flutter", "heat transfer", "shock waves")
    fillers = (
        "a comparison of theory with experiment shows fair agreement over the whole range",
        "results of tests on several models are given, with a comparison of methods used",
        "an analysis of the flow is made, and its effects on thin wings are then discussed",
    )
    texts = [
        (f"{subject} at case {n}", f"{subject} is studied. the flow is steady. {fillers[n % 3]}")
        for subject in subjects
        for n in range(9)
    ]
    texts += [(f"note {n}", f"on nothing. {fillers[n % 2]}") for n in range(6)]
    labels = set(labelled(texts))
    assert labels >= {subject.title() for subject in subjects}
    assert not labels & {"Comparison", "Models", "Flow", "Results", "Analysis", "Effects"}


@pytest.mark.parametrize(
    ("first", "second", "patterns"),
    [
        ("Login", "Invoice", "{} fails again|Where is my {}?|{} is wrong|Help with {}"),
        ("Privacy", "Account", "{} question|About my {}|{} is unclear|Please explain {}"),
        ("Search", "Update", "{} hangs|The {} is slow|{} broke today|Why no {}?"),
        ("Versand", "Rechnung", "{} fehlt|Wo ist {}?|{} ist falsch|Hilfe mit {}"),
        ("İletişim", "Fatura", "{} nerede|{} ile ilgili|{} ve ben|Bu {} neden yok"),
    ],
)
def test_no_ordinary_word_is_banned(first, second, patterns):
    forms = patterns.split("|")
    texts = [form.format(first) for form in forms]
    texts += [form.format(second) for form in ("{}", "{} 7", "{}!", "({})")]
    assert labelled(texts) == {first: (0, 1, 2, 3), second: (4, 5, 6, 7)}


def test_a_sentence_that_unlike_hits_repeat_is_furniture():
    stock = "Subscribe to our weekly newsletter. Cookie settings"
    texts = [
        (f"{topic} {n}", stock if n % 2 else "")
        for topic in ("Glass kettle", "Garden hose", "Desk lamp")
        for n in range(6)
    ]
    assert phrases(texts) == {"Glass Kettle", "Garden Hose", "Desk Lamp"}


def test_a_short_field_that_unlike_hits_share_is_a_category():
    titles = ("Zenta", "Norvik", "Orla", "Brasko", "Kelvo", "Tamsin")
    texts = list(zip(titles, ["Garden tools", "Desk lamps"] * 3, strict=True))
    assert set(labelled(texts)) == {"Garden Tools", "Desk Lamps"}


@pytest.mark.parametrize("names", [("C++", "C#", ".NET"), ("F#", "R", "Node.js")])
def test_signs_are_part_of_a_name(names):
    forms = ("{} developer, {}", "Senior {} developer {}", "Remote {} developer in {}")
    texts = [form.format(name, at) for at, name in enumerate(names) for form in forms]
    texts = [
        text.replace("Senior", ("Senior", "Junior", "Lead")[n // 3]) for n, text in enumerate(texts)
    ]
    groups = labelled(texts, "developer")
    assert {label.removesuffix(" Developer"): hits for label, hits in groups.items()} == {
        name: (3 * at, 3 * at + 1, 3 * at + 2) for at, name in enumerate(names)
    }


GERMAN = "Kredit der Bank|Ein Kredit bei der Bank|Die Bank im Park|Auf der Bank im Park"
TURKISH = "Fatura ile ilgili soru|Fatura ile ilgili|İletişim ile ilgili|iletişim ile ilgili bir şey"
ENGLISH = "The glass kettle|Care of the glass kettle|The steel lid|Parts for the steel lid"


@pytest.mark.parametrize(
    ("texts", "query", "tag", "labels"),
    [
        (GERMAN, "bank", None, "Kredit|Bank im Park"),
        (GERMAN, "bank", "en", "Kredit|Bank im Park"),
        (TURKISH, "", None, "Fatura|İletişim"),
        (ENGLISH, "", "it", "Glass Kettle|Steel Lid"),
        ("el vino de la casa|un vino de mesa|la sopa del día|una sopa de ajo", "", None, "Vino|Sopa"),
        ("это чайник для дома|чайники для дачи|это утюг для дома|утюги", "дома", None, "Чайник|Утюг"),
        ("nồi cơm điện mini|bán nồi cơm điện|giày chạy bộ nam|mua giày chạy bộ", "", "vi", "Nồi cơm điện|Giày chạy bộ"),
        ("மின்சார அடுப்பு|மின்சார அடுப்பு விலை|பட்டு சேலை|புதிய பட்டு சேலை", "", "Tamil", "மின்சார அடுப்பு|பட்டு சேலை"),
        ("หม้อหุงข้าวไฟฟ้าราคาถูก|ขายหม้อหุงข้าวไฟฟ้า|รองเท้าวิ่งผู้ชาย|ซื้อรองเท้าวิ่งใหม่", "", None, "หม้อหุงข้าวไฟฟ้า|รองเท้าวิ่ง"),
        ("企业有望复苏|就业有望复苏|成交额上涨明显|销售额上涨", "", None, "有望复苏|上涨"),
        ("赤いりんごを買う|青森のりんご|新しい掃除機|掃除機を売る", "", None, "りんご|掃除機"),
    ],
)  # fmt: skip
def test_hits_are_read_in_the_language_that_they_are_in(texts, query, tag, labels):
    first, second = labels.split("|")
    assert labelled(texts, query, languages=[tag] * 4) == {first: (0, 1), second: (2, 3)}


def test_a_few_hits_in_another_language_are_read_in_theirs():
    english = [
        f"The bank of the {kind}, part {n}" for kind in ("river", "canal") for n in range(48)
    ]
    texts = [*english, *GERMAN.replace("Die", "Bei der").split("|")]
    assert [each.code for each in OSFC().languages(texts)][-5:] == ["en", "de", "de", "de", "de"]
    assert not any("der" in phrase.lower().split() for phrase in phrases(texts, "bank"))


@pytest.mark.parametrize("size", [60, 450])
@pytest.mark.parametrize("with_vectors", [False, True])
def test_the_order_of_the_hits_changes_nothing(size, with_vectors):
    chance = random.Random(size)
    words = "glass steel copper travel lid filter spout whistle handle base tea camping".split()  # noqa: SIM905
    texts = [" of ".join(chance.sample(words, 2)) for _ in range(size)]
    vectors = [[len(text), text.count("e"), chance.random()] for text in texts]

    def groups(order):
        chosen = [vectors[hit] for hit in order] if with_vectors else None
        found = OSFC(depth=2).cluster([texts[hit] for hit in order], vectors=chosen)
        return [
            (part.phrases, part.score, {order[hit] for hit in part.hits})
            for group in found
            for part in (group, *group.groups)
        ]

    assert groups(chance.sample(range(size), size)) == groups(range(size)) != []


def test_depth_divides_a_group_by_what_its_label_does_not_say():
    kinds = ["Electric kettle, glass", "Electric kettle, steel", "Garden hose", "Desk lamp"]
    kettles, *others = OSFC(depth=2).cluster([kind for kind in kinds for _ in range(3)])
    parts = {part.label: part.hits for part in kettles.groups}
    assert (kettles.label, parts) == ("Electric Kettle", {"Glass": (0, 1, 2), "Steel": (3, 4, 5)})
    assert [group.groups for group in others] == [(), ()]


SEATS = "red sofa|Big couches|a love seat, oak|love seats|desk lamp|desk lamps"


@pytest.mark.parametrize(
    ("synonyms", "label"),
    [
        ({"Sofa": ["couch", "love seat"]}, "Sofa"),
        ([["settee", "sofa", "couch", "love seat"]], "Settee"),
        ({"Sit on it!": ["sofa", "couch", "love seat", "seat"]}, "Sit on it!"),
    ],
)
def test_synonyms_join_hits_under_the_preferred_label(synonyms, label):
    assert labelled(SEATS, synonyms=synonyms) == {label: (0, 1, 2, 3), "Desk Lamp": (4, 5)}


def test_a_synonym_of_the_query_is_the_query():
    texts = "smart television|smart telly|plasma telly|plasma TV|television|telly"
    groups = labelled(texts, "telly", synonyms={"TV": ["television", "telly"]})
    assert groups == {"Smart TV": (0, 1), "Plasma TV": (2, 3)}


@pytest.mark.parametrize(
    "synonyms",
    ["sofa", ["sofa", "couch"], {"Sofa": "couch"}, [[]], [["a", 1]], [["a", "b"], ["c", "B"]]],
)
def test_bad_synonyms_are_named(synonyms):
    with pytest.raises(InputError, match="synonyms"):
        OSFC(synonyms=synonyms)


@pytest.mark.parametrize("excluded", ["free delivery", "free postages", "delivery"])
def test_an_excluded_phrase_takes_its_synonyms_along(excluded):
    texts = (
        "Chair Free Shipping|Chair free delivery|Lamp free shipping|Desk Free shipping|Sofa|Couch"
    )
    synonyms = {
        "Free Delivery": ["free shipping", "free postage"],
        "Seat of Ease": ["sofa", "couch"],
    }
    groups = labelled(texts, synonyms=synonyms, exclude_labels=[excluded, "of"])
    assert groups == {"Chair": (0, 1), "Seat of Ease": (4, 5)}


@pytest.mark.parametrize("word", ["dual sim", "lite"])
@pytest.mark.parametrize("others", [2, 40])
def test_one_stop_word_shows_no_language(word, others):
    texts = [f"zenta galaxy {code} {word} gold" for code in ("j3", "j5", "s8", "s9")]
    texts += [f"norvik n{n} black" for n in range(others)]
    assert {each.code for each in OSFC().languages(texts)} == {"en"}


@pytest.mark.parametrize(
    ("query", "pattern", "first", "second", "stranger"),
    [
        ("laptop", "{} laptop {} RAM", "16 GB", "32 GB", "Orla 16 inch laptop 8 GB RAM"),
        ("laptop", "{} laptop {} RAM", "16 GB", "32 GB", "Orla laptop 16 GB SSD 8 GB RAM"),
        ("laptop", "{} laptop {} RAM", "16GB", "32GB", "Orla laptop 16GB SSD 8GB RAM"),
        ("", "Zenta Pixo {1}, {0}", "8", "7", "Zenta Pixo 6 with 8 MP camera"),
    ],
)
def test_a_number_is_true_only_beside_its_neighbour(query, pattern, first, second, stranger):
    amounts = [first] * 4 + [second] * 3
    texts = [pattern.format(f"k{n}", amount) for n, amount in enumerate(amounts)]
    groups = labelled([*texts, stranger], query, exact_labels=True)
    assert [hits for label, hits in groups.items() if first in label] == [(0, 1, 2, 3)]


def test_every_plus_counts():
    texts = [f"Fridge {grade}{end}" for grade in ("A+", "A++", "A+++") for end in ("", ", k2")]
    groups = labelled(texts, "fridge", stop_words=["k2"])
    assert groups == {"Fridge A+": (0, 1), "Fridge A++": (2, 3), "Fridge A+++": (4, 5)}


@pytest.mark.parametrize(
    ("written", "label"),
    [
        ("Dr. Brasko", "Dr. Brasko"),
        ("dr. brasko", "Dr. Brasko"),
        ("Under Brasko", "Under Brasko"),
        ("Black & Brasko", "Black & Brasko"),
        ("black & brasko", "Black & Brasko"),
        ("With Brasko", "Brasko"),
    ],
)
def test_a_name_is_whole(written, label):
    texts = [f"{written} {kind}" for kind in ("boot", "cap", "bag")]
    texts += [f"Zenta {kind}" for kind in ("lid", "mug", "pan")]
    assert labelled(texts) == {label: (0, 1, 2), "Zenta": (3, 4, 5)}


def test_a_stop_word_before_some_uses_is_no_part_of_a_name():
    assert labelled("Under Brasko|Under Brasko|Under Brasko|Under Brasko|Brasko|lid") == {
        "Brasko": (0, 1, 2, 3, 4)
    }


def test_a_short_word_is_raised_only_on_evidence():
    assert set(labelled("zenta ler|zenta ler|lid", language="en")) == {"Zenta Ler"}
    assert set(labelled("zenta ler|zenta ler|Zenta LER|lid", language="en")) == {"Zenta LER"}


@pytest.mark.parametrize(
    ("query", "texts", "is_whole"),
    [
        ("zenta", "zenta k hlschrank|zenta k hl|zenta k chenmaschine", False),
        ("zenta", "zenta k 20|zenta k 30|zenta k b40", False),
        ("zenta", "zenta 4 zoom x|zenta 5 zoom x|zenta 8 zoom x", False),
        ("vitamin", "vitamin c 500 mg|vitamin c 1000mg|vitamin c serum", True),
    ],
)
def test_a_label_ends_in_a_letter_only_where_that_ends_a_name(query, texts, is_whole):
    labels = labelled(f"{texts}|{query} lid|{query} lid", query)
    assert any(len(label.split()[-1]) == 1 for label in labels) == is_whole


@pytest.mark.parametrize(("algorithm", "deepens"), [("osfc", True), ("osfc-paper", False)])
def test_only_the_default_looks_further_down(algorithm, deepens):
    request = read_group_request({"fields": "title", "algorithm": algorithm}, {}, False)
    assert request.may_deepen == deepens


@pytest.mark.parametrize(
    ("texts", "labels"),
    [
        ("Grupo de rock|O grupo de dança|Cadeira de jardim|A cadeira da sala", {"Grupo", "Cadeira"}),
        ("Robe pour l'été|Un chapeau d'été|Gants pour l'hiver|Un bonnet d'hiver", {"Été", "Hiver"}),
        ("Sal de mesa|La sal del mar|Aceite de oliva|El aceite de coco", {"Sal", "Aceite"}),
    ],
)  # fmt: skip
def test_a_noun_on_a_published_stop_list_names_a_group(texts, labels):
    assert set(labelled(texts)) == labels


@pytest.mark.parametrize(
    "texts",
    [
        "zenta series 4|zenta series 6|zenta series 8",
        "zenta serie 4|zenta serie 6|zenta serie 8",
        "zenta model k20|zenta model k30|zenta model m5",
        "zenta dsk w800|zenta dsk h300|zenta dsk x100",
        "zenta k1 mit|zenta k2 mit|zenta k3 mit",
    ],
)
def test_what_only_leads_to_a_code_or_another_word_is_no_label(texts):
    assert labelled(f"{texts}|zenta lid|zenta lid", "zenta", language="en") == {"Zenta Lid": (3, 4)}


def test_a_code_with_a_hyphen_and_a_percentage_are_labels():
    texts = "K-20 lid|the K-20|milk 2%|2% cream"
    assert labelled(texts) == {"K-20": (0, 1), "2%": (2, 3)}


def articles(*pairs):
    """After 100 long hits on five subjects."""
    subjects = ("Glass kettle", "Garden hose", "Desk lamp", "Steel lid", "Wool coat")
    tails = [" ".join(f"w{hit}x{word}" for word in range(12)) for hit in range(100)]
    return [*((subjects[hit % 5], tail) for hit, tail in enumerate(tails)), *pairs]


@pytest.mark.parametrize(("word", "is_label"), [("Form", False), ("Jewelry", True)])
def test_in_prose_an_everyday_word_needs_more_titles_than_a_rare_one(word, is_label):
    assert (word in labelled(articles(*[(word, "")] * 2))) == is_label
    assert word in labelled(articles(*[(word, "")] * 4))


def test_a_piece_of_a_copied_sentence_is_no_label():
    copies = [(title, "here are reviews from the nation to you") for title in ("Ab", "Cd")]
    assert len(labelled(articles(*copies))) == 5


def test_a_name_that_many_titles_have_is_their_label_whatever_follows_it():
    surnames = ("Brasko", "Kelvo", "Tamsin", "Norvik")
    texts = articles(*((f"Orla {surnames[hit % 4]}{'a' * hit}", "") for hit in range(16)))
    assert labelled(texts)["Orla"] == tuple(range(100, 116))


@pytest.mark.parametrize(
    ("texts", "labels"),
    [
        ("手机壳透明|手机壳防摔|手机壳硅胶|蓝牙耳机|蓝牙耳机", {"手机壳", "蓝牙耳机"}),
        ("红酒 750毫升|法国红酒|红酒礼盒|蓝牙耳机|蓝牙耳机", {"红酒", "蓝牙耳机"}),
        ("工厂 停工|工厂 停工|蓝牙耳机|蓝牙耳机", {"工厂", "蓝牙耳机"}),
        ("火星(组图)|火星(组图)|蓝牙耳机(组图)|蓝牙耳机", {"火星", "蓝牙耳机"}),
    ],
)
def test_a_chinese_label_ends_where_its_word_and_its_clause_do(texts, labels):
    assert set(labelled(texts)) == labels
