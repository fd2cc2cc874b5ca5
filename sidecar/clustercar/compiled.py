"""The one way in which hot loops are compiled, and spread over the cores."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise
from multiprocessing import current_process
from pathlib import Path
from typing import Any, TypeVar, cast
from zlib import crc32

import numba

Function = TypeVar("Function", bound=Callable[..., Any])
_PACKAGE = Path(__file__).parent
_FEWEST_FOR_A_THREAD = 400
_CORES: int = vars(numba.config)["NUMBA_NUM_THREADS"]
_LEAN = {"_nrt": False, "error_model": "numpy", "forceinline": True}
_INNER = _LEAN | {"no_cpython_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile on first call, keep the machine code on disk, and run without the GIL."""
    return _compiled(function)


def lean_kernel(function: Function) -> Function:
    """The same for one that makes no array, and so need not count references to those it gets."""
    return _compiled(function, **_LEAN)


def inner_kernel(function: Function) -> Function:
    """A lean one that only kernels may call, which spares compiling a way in from Python."""
    return _compiled(function, **_INNER)


def vector_kernel(function: Function) -> Function:
    """The same again, with sums in whichever order the processor adds fastest."""
    return _compiled(function, **_INNER, fastmath={"reassoc", "contract"})


def on_all_cores(work: Callable[[int, int], None], count: int) -> None:
    """Call `work(first, end)` on parts of range(count). No result may depend on the parts."""
    parts = min(_CORES, count // _FEWEST_FOR_A_THREAD)
    if parts < 2:
        work(0, count)
        return
    own, *others = pairwise(count * part // parts for part in range(parts + 1))
    running = [_threads(current_process().pid).submit(work, *bounds) for bounds in others]
    work(*own)
    for each in running:
        each.result()


@cache
def _threads(process: int | None) -> ThreadPoolExecutor:
    """By process, since a forked one has none of its parent's threads."""
    return ThreadPoolExecutor(_CORES)


def _compiled(function: Function, **options: Any) -> Function:
    # Numba renews its cache only when a kernel's own file changes, yet it builds in callees and
    # constants from other files. The name, which names the cache file, makes it see those too.
    function.__qualname__ += f"_{_stamp(Path(function.__code__.co_filename).parent)}"
    options |= {"cache": True, "nogil": True, "no_cfunc_wrapper": True}
    compiled: Any = numba.njit(**options)(function)
    # Numba would compile it again for each constant that a caller passes, and each integer width.
    typed = compiled.get_call_template
    compiled.get_call_template = lambda given, named: typed(tuple(map(_widened, given)), named)
    return cast(Function, compiled)


def _widened(kind: Any) -> Any:
    kind = getattr(kind, "literal_type", kind)
    return numba.int64 if kind in numba.types.signed_domain else kind


@cache
def _stamp(folder: Path) -> str:
    """Of the kernels and constants in this folder and in those that it may import."""
    stages = [_PACKAGE / "offers" / stage for stage in ("parse", "score", "link")]
    folders = {
        folder,
        _PACKAGE / "text",
        *(stages[: stages.index(folder)] if folder in stages else ()),
    }
    files = sorted(file for each in folders for file in each.glob("*.py"))
    files += [Path(__file__), _PACKAGE / "text/word_lists/attributes.toml"]
    return f"{crc32(b''.join(file.read_bytes() for file in files)):08x}"
