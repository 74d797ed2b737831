"""The command's exit statuses."""

import signal

DONE = 0
FAILED = 1  # a counterexample or an invalid certificate, and nothing else
BAD_INPUT = 2  # also past a limit, or an output that cannot be written
STOPPED = 3
UNEXPECTED = 4
SIGNALLED = 128  # plus the signal's number, as shells report it
INTERRUPTED = SIGNALLED + signal.SIGINT
PIPE_CLOSED = SIGNALLED + 13  # SIGPIPE, which not every system defines


def unexpected(error: BaseException) -> str:
    """Print the traceback that a bug report needs, and return the message to follow it."""
    import traceback

    traceback.print_exception(error)
    return f"unexpected {type(error).__name__}: {error}"
