"""Real processes, for faults that cannot be staged inside the tests' own."""

import os
import re
import subprocess
import sys
import textwrap
from contextlib import contextmanager


def python(script, *arguments, **environment):
    """Run a script, which may be indented, to its end."""
    return subprocess.run(
        [sys.executable, "-c", textwrap.dedent(script), *arguments],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        check=False,
    )


@contextmanager
def started(command, **options):
    """A process that does not outlive the block."""
    with subprocess.Popen(command, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def messages(stderr):
    """The lines that are not progress, which comes or not as the machine is busy or idle."""
    return [line for line in stderr.splitlines() if line and not re.match(r"\[\d+ s\] ", line)]
