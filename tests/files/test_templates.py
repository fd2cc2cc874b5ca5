import pytest

from clustercar.engine.client import index_path, path
from clustercar.files.index import KINDS
from clustercar.resources import shipped_json
from tests.support.indices import put


@pytest.mark.parametrize("kind", KINDS)
def test_a_template_matches_only_our_names(kind):
    template = shipped_json(f"index_templates/{kind}.json")
    assert template["index_patterns"] == [f"clustercar-{kind}*"]


@pytest.mark.parametrize(
    ("kind", "analyzer"),
    [
        pytest.param("offers", "offer", marks=pytest.mark.modules),
        pytest.param("documents", "document", marks=pytest.mark.modules),
        ("offers", None),
        ("documents", None),
    ],
)
def test_a_template_can_be_applied_by_hand(engine, own_name, kind, analyzer):
    """With None, the standard tokenizer stands in, so that the mappings meet every engine."""
    name, analyzer_name = own_name(kind), f"clustercar_{kind.removesuffix('s')}"
    template = shipped_json(f"index_templates/{kind}.json")
    assert template["composed_of"] == [f"{analyzer_name}_analyzer".replace("_", "-")]
    analysis = {"analyzer": {analyzer_name: {"tokenizer": "standard"}}}
    if analyzer:
        analysis = shipped_json(f"analyzers/{analyzer}.json")
    component = {"template": {"settings": {"analysis": analysis}}}
    engine.call("PUT", path("_component_template", name), component)
    try:
        own = {"index_patterns": [name], "composed_of": [name]}
        engine.call("PUT", path("_index_template", name), template | own)
        put(engine, name, {"1": {"Title": "Kettle", "shop": "Volt", "stock": 3}})
    finally:
        engine.call("DELETE", path("_index_template", name), allow=[404])
        engine.call("DELETE", path("_component_template", name))
    fields = engine.call("GET", index_path(name, "_mapping"))[name]["mappings"]["properties"]
    assert fields["Title"]["analyzer"] == fields["shop"]["analyzer"] == analyzer_name
    assert "term_vector" not in fields["Title"]
    assert all("keyword" in fields[field]["fields"] for field in ("Title", "shop", "stock"))
