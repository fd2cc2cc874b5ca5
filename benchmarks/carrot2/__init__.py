"""Carrot2's Lingo and STC in a JVM that stays warm. Needs Java 17 and Maven on the PATH."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from clustercar.topics.groups import Group

VERSION = "4.5.1"
ALGORITHMS = ("Lingo", "STC")
_HERE = Path(__file__).parent


class Carrot2:
    def __init__(self, process: subprocess.Popen) -> None:
        self._process = process

    def cluster(
        self, algorithm: str, texts: Sequence[Sequence[str]], query: str, language: str
    ) -> tuple[list[Group], float]:
        """The groups, and the CPU seconds of the thread that made them: no JIT, no collector."""
        for row in [(algorithm, language, query, str(len(texts))), *texts]:
            print(*(" ".join(cell.split()) for cell in row), sep="\t", file=self._process.stdin)
        self._process.stdin.flush()
        nanoseconds, count = self._read()
        groups = [
            Group(phrases[0], tuple(phrases), 0.0, tuple(map(int, positions.split())))
            for positions, *phrases in (self._read() for _ in range(int(count)))
        ]
        return groups, int(nanoseconds) / 1e9

    def _read(self) -> list[str]:
        return self._process.stdout.readline().rstrip("\n").split("\t")


@contextmanager
def running(version: str = VERSION) -> Iterator[Carrot2]:
    with tempfile.TemporaryDirectory() as folder:
        jars = Path(folder, "classpath")
        fetch = ["mvn", "-q", "-B", "-f", _HERE / "pom.xml", "dependency:build-classpath"]
        subprocess.run(
            [*fetch, f"-Dcarrot2.version={version}", f"-Dmdep.outputFile={jars}"],
            stdout=sys.stderr,
            check=True,
        )
        command = ["java", "-Xmx1g", "-cp", jars.read_text(), _HERE / "Runner.java"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, encoding="utf-8") as process:
        yield Carrot2(process)
