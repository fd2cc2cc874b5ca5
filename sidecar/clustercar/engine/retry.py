"""The one retry policy: capped, jittered backoff on overload and lost connections."""

import random
import time
from collections.abc import Callable, Iterator
from typing import TypeVar

from clustercar.engine.errors import EngineError

Result = TypeVar("Result")

ATTEMPTS = 9
_FIRST_PAUSE, _LONGEST_PAUSE = 0.1, 8.0


def attempts(limit: int = ATTEMPTS) -> Iterator[bool]:
    """Yield once per attempt, whether it is the last, pausing before all but the first."""
    for attempt in range(limit):
        if attempt:
            pause = min(_FIRST_PAUSE * 2 ** (attempt - 1), _LONGEST_PAUSE)
            time.sleep(pause * random.uniform(0.5, 1))
        yield attempt == limit - 1


def retrying(work: Callable[[], Result], limit: int = ATTEMPTS) -> Result:
    """`work` must be safe to repeat, since a lost reply may hide a success."""
    for last in attempts(limit):
        try:
            return work()
        except EngineError as error:
            if last or not error.transient:
                raise
    raise ValueError("At least one attempt is needed.")
