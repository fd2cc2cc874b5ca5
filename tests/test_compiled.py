import subprocess
import sys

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
