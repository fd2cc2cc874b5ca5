"""The process of a `topics` job that was started over HTTP."""

from threading import Event

from clustercar.engine.client import Engine, Json
from clustercar.jobs.background.process import attend
from clustercar.progress import Progress

_EXAMPLES = 20


def _find_topics(engine: Engine, options: Json, progress: Progress, stop: Event) -> Json:
    # Imported late, so that the job already reports while the libraries load.
    from clustercar.corpus.job import run
    from clustercar.corpus.request import Request, checked_request

    summary = run(engine, checked_request(engine, Request.from_options(options)), progress, stop)
    largest = [{"label": x["label"], "size": x["size"]} for x in summary["topics"][:_EXAMPLES]]
    return summary | {"topics": len(summary["topics"]), "largest": largest}


if __name__ == "__main__":
    attend(_find_topics)
