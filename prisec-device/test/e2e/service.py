"""An upstream on loopback that counts the runs of each reading."""

import threading
from collections import defaultdict
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Service:
    def __init__(self) -> None:
        # For each reading, the idempotency key of each of its runs.
        self.runs: defaultdict[bytes, list[str | None]] = defaultdict(list)
        # Called once, while the next reading runs.
        self.meanwhile: Callable[[], None] | None = None
        service = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"

            def do_POST(self) -> None:
                reading = self.rfile.read(int(self.headers["Content-Length"]))
                service.runs[reading].append(self.headers["Idempotency-Key"])
                meanwhile, service.meanwhile = service.meanwhile, None
                if meanwhile:
                    meanwhile()
                self.send_response(200)
                self.send_header("Content-Type", "text/plain; charset=utf-8")
                self.send_header("Content-Length", str(len(reading)))
                self.end_headers()
                self.wfile.write(reading)

            def log_message(self, *_: object) -> None:
                pass

        class Server(ThreadingHTTPServer):
            def handle_error(self, *_: object) -> None:
                """A gateway that is killed resets its connections."""

        self._server = Server(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()
