import ast
import subprocess
import sys
from pathlib import Path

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
    trees = [ast.parse(file.read_text()) for file in Path(clustercar.__file__).parent.rglob("*.py")]

    def marks(function):
        return {each.id for each in function.decorator_list if isinstance(each, ast.Name)}

    def functions(tree):
        return [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]

    def inner(tree):
        return {f.name for f in functions(tree) if marks(f) & {"inner_kernel", "vector_kernel"}}

    public = {name for tree in trees for name in inner(tree) if not name.startswith("_")}
    assert public
    for tree in trees:
        plain = [f for f in functions(tree) if not any("kernel" in mark for mark in marks(f))]
        calls = (node.func for f in plain for node in ast.walk(f) if isinstance(node, ast.Call))
        assert {each.id for each in calls if isinstance(each, ast.Name)} & (
            public | inner(tree)
        ) == set()
