"""The hidden indices of an index's topics."""

from clustercar.jobs.hidden_indices import OF_TOPICS, hidden_index


def state_index(source: str) -> str:
    return hidden_index(OF_TOPICS, source)


def summary_index(source: str) -> str:
    return hidden_index("topics", source)


def corpus_indices(source: str) -> list[str]:
    return [state_index(source), summary_index(source)]
