import ast
import subprocess
import sys
from importlib import import_module
from pathlib import Path

from numba.extending import is_jitted

import clustercar

KERNEL = """
from clustercar.compiled import kernel
from constant import VALUE

@kernel
def value():
    return VALUE

print(value())
"""


def test_a_cached_kernel_is_renewed_when_a_file_beside_it_changes(tmp_path):
    (tmp_path / "script.py").write_text(KERNEL)
    for value in (1, 22):
        (tmp_path / "constant.py").write_text(f"VALUE = {value}")
        assert int(subprocess.check_output([sys.executable, tmp_path / "script.py"])) == value


def test_no_python_function_calls_a_kernel_that_has_no_way_in():
    """Such a call would end the process."""
    package, checked = Path(clustercar.__file__).parent, 0
    for file in (each for each in package.rglob("*.py") if each.stem != "__main__"):
        name = ".".join(file.relative_to(package.parent).with_suffix("").parts)
        known = vars(import_module(name.removesuffix(".__init__")))
        inner = {
            n
            for n, each in known.items()
            if is_jitted(each) and each.targetoptions.get("no_cpython_wrapper")
        }
        functions = (
            node
            for node in ast.walk(ast.parse(file.read_text()))
            if isinstance(node, ast.FunctionDef)
        )
        for function in (each for each in functions if not is_jitted(known.get(each.name))):
            named = {node.id for node in ast.walk(function) if isinstance(node, ast.Name)}
            assert not named & inner, (name, function.name)
        checked += len(inner)
    assert checked > 50
