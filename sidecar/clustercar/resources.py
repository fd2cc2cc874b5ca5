"""The JSON of analyzers/, index_templates/ and kibana/."""

from pathlib import Path
from typing import Any

import orjson

_PACKAGE = Path(__file__).parent
# A wheel carries the three folders inside the package; a checkout has them at its top.
ROOT = _PACKAGE / "shipped" if (_PACKAGE / "shipped").is_dir() else _PACKAGE.parents[1]


def shipped_json(relative_path: str) -> Any:
    return orjson.loads((ROOT / relative_path).read_bytes())
