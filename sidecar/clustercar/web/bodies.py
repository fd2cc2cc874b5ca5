"""Request bodies, read within fixed limits of size and nesting."""

import gzip
import zlib
from io import BytesIO
from typing import Any

import msgspec
import numpy as np
from flask import request
from werkzeug.exceptions import RequestEntityTooLarge, RequestTimeout, UnsupportedMediaType

from clustercar.engine.client import Json
from clustercar.errors import InputError

MAX_BYTES = 8 * 2**20
MAX_DEPTH = 200
MAX_CONTAINERS = 200_000

_ALL_BUT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))
_STEPS = np.zeros(256, np.int8)
_STEPS[list(b"[{")], _STEPS[list(b"]}")] = 1, -1


class ParseError(InputError):
    kind = "parsing_exception"


def raw_body() -> bytes:
    """The body, unpacked and known to be safe to parse."""
    data = unpacked_body(MAX_BYTES)
    _check_nesting(data)
    return data


def unpacked_body(limit: int) -> bytes:
    return _unpacked(_read(limit), limit)


def json_body() -> Json:
    """The body as a JSON object; no body is an empty one."""
    return parse_object(raw_body())


def parse_object(data: bytes) -> Json:
    try:
        parsed: Any = msgspec.json.decode(data.strip() or b"{}")
    except ValueError as error:
        raise ParseError(f"The body is not valid JSON: {error}.") from error
    if not isinstance(parsed, dict):
        raise ParseError("The body must be a JSON object.")
    return parsed


def _too_large(limit: int) -> RequestEntityTooLarge:
    return RequestEntityTooLarge(f"A body may hold {limit // 2**20} MiB, packed or unpacked.")


def _read(limit: int) -> bytes:
    if (request.content_length or 0) > limit:
        raise _too_large(limit)
    try:
        data = request.stream.read(limit + 1)
    except BlockingIOError as error:
        raise RequestTimeout("The rest of the body did not arrive in time.") from error
    except OSError as error:
        raise ParseError("The body was cut short, or its chunks are malformed.") from error
    if len(data) > limit:
        raise _too_large(limit)
    return data


def _unpacked(data: bytes, limit: int) -> bytes:
    encoding = request.headers.get("Content-Encoding", "identity").lower()
    if encoding == "identity" or not data:
        return data
    if encoding.removeprefix("x-") not in ("gzip", "deflate"):
        raise UnsupportedMediaType("Content-Encoding must be gzip, deflate or identity.")
    try:
        if encoding.endswith("gzip"):
            data = gzip.GzipFile(fileobj=BytesIO(data)).read(limit + 1)
        else:
            data = _inflated(data, limit + 1)
    except (zlib.error, gzip.BadGzipFile, EOFError) as error:
        raise ParseError(f"The body is not valid {encoding}: {error}.") from error
    if len(data) > limit:
        raise _too_large(limit)
    return data


def _inflated(data: bytes, most: int) -> bytes:
    stream = zlib.decompressobj()
    data = stream.decompress(data, most)
    if len(data) < most and (not stream.eof or stream.unused_data):
        raise EOFError("it is not one complete stream")
    return data


def _check_nesting(data: bytes) -> None:
    """Counts brackets outside strings, since parsing is what such a body would make costly."""
    if data.count(b"[") + data.count(b"{") <= MAX_DEPTH:
        return
    unescaped = data.replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = np.frombuffer(unescaped.translate(None, _ALL_BUT_STRUCTURE), np.uint8)
    is_quote = marks == ord('"')
    steps = _STEPS[marks[~(np.logical_xor.accumulate(is_quote) | is_quote)]]
    if len(steps) > 2 * MAX_CONTAINERS:
        raise ParseError(f"A body may hold {MAX_CONTAINERS:,} objects and arrays.")
    if steps.cumsum().max(initial=0) > MAX_DEPTH:
        raise ParseError(f"A body may be nested {MAX_DEPTH} levels deep.")
