"""The `tfs2f` command: parsing and printing only. Heavy libraries load when a command runs."""

import argparse
import logging
import sys
from collections.abc import Sequence

from tfs2f.cli import app, blend, evaluate, export, generate, prepare, slim, train, verify
from tfs2f.errors import Tfs2fError, UsageError
from tfs2f.version import __version__


class _Messages(logging.StreamHandler):
    """Prints the package's messages, and notes whether an input failed along the way."""

    failed = False

    def emit(self, record: logging.LogRecord) -> None:
        self.failed |= record.levelno >= logging.ERROR
        super().emit(record)


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="tfs2f", description="Turn a hand-drawn face sketch into a generated photo."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (generate, verify, app, prepare, train, slim, blend, evaluate, export):
        name = module.__name__.rpartition(".")[2]
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    options = parser.parse_args(arguments)

    log, messages = logging.getLogger("tfs2f"), _Messages(sys.stderr)
    log.setLevel(logging.INFO)
    log.handlers, log.propagate = [messages], False
    try:
        options.run(options)
    except (Tfs2fError, OSError) as error:
        log.error("%s", error)
        return 2 if isinstance(error, UsageError) else 1
    except KeyboardInterrupt:
        return 130
    finally:
        log.handlers, log.propagate = [], True
    return int(messages.failed)
