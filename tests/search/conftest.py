import pytest

from tests.support.articles import create_articles


@pytest.fixture(scope="module")
def index(engine, module_name):
    return create_articles(engine, module_name("articles"))


@pytest.fixture
def search(sidecar, index):
    """Sends a search through the sidecar, by default to the articles."""

    def send(body, parameters="", on=index):
        return sidecar.json("POST", f"/{on}/_search?{parameters}", body)

    return send
