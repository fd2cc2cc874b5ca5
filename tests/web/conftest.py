import pytest

from tests.support.articles import create_articles


@pytest.fixture(scope="module")
def index(engine, module_name):
    return create_articles(engine, module_name("articles"))
