"""Stands in for the service behind the manual's gateway: takes a POST, and says what it got."""

import sys
from http.server import BaseHTTPRequestHandler, HTTPServer


class Readings(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(200)
        self.send_header("Content-Type", "text/plain")
        self.end_headers()
        self.wfile.write(b"stored " + body)


if __name__ == "__main__":
    server = HTTPServer(("127.0.0.1", int(sys.argv[1])), Readings)
    print("Listening")
    server.serve_forever()
