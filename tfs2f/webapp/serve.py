"""Serving a built app to this machine alone."""

import functools
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from tfs2f.errors import Tfs2fError


class _Handler(SimpleHTTPRequestHandler):
    # Some systems' own tables get these wrong, and browsers then refuse the files.
    extensions_map = {".js": "text/javascript", ".wasm": "application/wasm"}

    def send_head(self) -> Any:
        # A web page could otherwise point its own name at this address, and read the model.
        if self.headers.get("Host", "").split(":")[0] not in ("localhost", "127.0.0.1"):
            return self.send_error(HTTPStatus.FORBIDDEN, "Open the app as localhost")
        return super().send_head()

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-cache")
        super().end_headers()

    def log_message(self, *_: Any) -> None:
        pass


def open_server(site: Path, port: int) -> ThreadingHTTPServer:
    try:
        return ThreadingHTTPServer(("127.0.0.1", port), functools.partial(_Handler, directory=site))
    except OSError as error:
        raise Tfs2fError(
            f"Cannot serve on port {port}: {error.strerror}. Choose another with --port."
        ) from error
