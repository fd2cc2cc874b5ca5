"""JSON lines on standard error, made only of values that no caller or document supplies."""

import sys
import traceback
from datetime import UTC, datetime
from typing import Any

import orjson


def event(name: str, **values: Any) -> None:
    line = orjson.dumps({"time": datetime.now(UTC), "event": name, **values})
    # One write, so that the lines of several threads and workers do not mix.
    sys.stderr.write(line.decode() + "\n")


def crash(error: BaseException) -> None:
    """The type and the frames, without the message, which may quote a document."""
    frames = traceback.extract_tb(error.__traceback__)
    places = [f"{frame.filename}:{frame.lineno} in {frame.name}" for frame in frames]
    event("crash", type=type(error).__name__, frames=places)
