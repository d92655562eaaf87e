"""Build the field app if need be, and serve it on this machine."""

import argparse
import logging
from pathlib import Path

from tfs2f.bundle import APP_MODEL
from tfs2f.cli.arguments import between

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--model", default=APP_MODEL, metavar="NAME|PATH", help="default: %(default)s")
    add("--port", type=between(int, -1, 65536), default=8080, help="default: %(default)s")
    add("-o", "--output", type=Path, metavar="DIR", help="write the static site here, and stop")


def run(options: argparse.Namespace) -> None:
    import tempfile

    from tfs2f.webapp.build import build_app
    from tfs2f.webapp.serve import open_server

    if options.output:
        build_app(options.model, options.output)
        print(options.output)
        return
    with tempfile.TemporaryDirectory() as folder:
        build_app(options.model, Path(folder))
        with open_server(Path(folder), options.port) as server:
            print(f"http://localhost:{server.server_port}/", flush=True)
            log.info("Open that address in a browser. Ctrl-C stops the server.")
            server.serve_forever()
