"""Runs the real commands against the tests' engine."""

import json
import os
import subprocess
import sys

from click.testing import CliRunner

from clustercar.cli.main import main


class Commands:
    def __init__(self, engine_url):
        self.environment = {"ELASTICSEARCH_URL": engine_url}

    def run(self, *arguments, env=None, input=None):
        """In this process, which saves the start-up time; returns click's Result."""
        return CliRunner().invoke(
            main,
            [str(argument) for argument in arguments],
            env=self.environment | (env or {}),
            input=input,
            catch_exceptions=False,
        )

    def json(self, *arguments, **options):
        """The summary of a command that must succeed."""
        result = self.run(*arguments, "--json", **options)
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout)

    def refusal(self, *arguments, **options):
        """The message of a command that must fail."""
        result = self.run(*arguments, **options)
        assert result.exit_code != 0, result.output
        return result.stderr

    def start(self, *arguments, env=None, **options):
        """As a process of its own, for tests of signals and servers."""
        return subprocess.Popen(
            [sys.executable, "-m", "clustercar", *map(str, arguments)],
            env=os.environ | self.environment | (env or {}),
            text=True,
            **options,
        )
