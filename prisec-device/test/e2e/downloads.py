"""The download helper against the real gateway, through loss, resets and changes of the file."""

import contextlib
import random
import threading
import time
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from boards import PATIENCE_SECONDS, Board, Report, names_in
from gateway import Gateway
from story import CHACHA

RESULTS = names_in("prisec_download.h", "PRISEC_DOWNLOAD_", "NO_NEWS")
CHECKPOINT, SIZE = 1024, 2500

# What the upstream serves, by path.
FILES: dict[str, bytes] = {}


@contextlib.contextmanager
def file_server() -> Iterator[str]:
    """Gives its URL."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            body = FILES.get(self.path)
            self.send_response(404 if body is None else 200)
            self.send_header("Content-Length", str(len(body or b"")))
            self.end_headers()
            self.wfile.write(body or b"")

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


def number_in(report: Report) -> int:
    return int.from_bytes(report.payload[:4], "little")


class Downloader:
    """A board, and the flash that it writes to."""

    def __init__(self, gateway: Gateway, board: Board) -> None:
        self.board, self.flash = board, bytearray(2 * SIZE)
        # Where each block went, since the latest start.
        self.offsets: list[int] = []
        self._random = random.Random(board.name)
        gateway.enrol(board.name, CHACHA, [CHACHA])
        assert board.provision(gateway.export(board.name)) == board.power_on() == "OK"

    def publish(self, size: int = SIZE) -> None:
        FILES[f"/{self.board.name}"] = self._random.randbytes(size)

    def start(self) -> None:
        self.offsets.clear()
        assert self.board.tell("d", f"/f/{self.board.name}") == "OK"

    def _store_blocks(self) -> None:
        for block in self.board.reported("o"):
            offset, data = number_in(block), block.payload[4:]
            self.offsets.append(offset)
            self.flash[offset : offset + len(data)] = data

    def cut_off(self) -> None:
        """Starts, and loses every reply from a little past the first checkpoint."""

        def watch(datagram: bytes) -> list[bytes]:
            self._store_blocks()
            self.board.deaf = bool(self.offsets) and self.offsets[-1] >= CHECKPOINT
            self.board.tamper = None if self.board.deaf else watch
            return [] if self.board.deaf else [datagram]

        self.board.tamper = watch
        self.start()
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not self.board.deaf:
            assert time.monotonic() < deadline, self.offsets
            time.sleep(0.01)

    def end(self) -> tuple[str, str]:
        """The result, and the last reply's code. A file that is called whole must be."""
        report = self.board.expect("r")
        self._store_blocks()
        result = RESULTS[report.payload[4]]
        if result in ("COMPLETE", "UNCHANGED"):
            assert self.flash[: number_in(report)] == FILES[f"/{self.board.name}"]
        return result, report.code


def a_download_outlasts_loss_and_is_not_repeated(_: Gateway, device: Downloader) -> None:
    device.publish()
    device.cut_off()
    device.board.change_port()
    device.board.deaf = False
    assert device.end() == ("COMPLETE", "2.05")
    assert device.offsets == sorted(set(device.offsets))
    device.start()
    assert device.end() == ("UNCHANGED", "2.05") and device.offsets == []


def a_download_resumes_after_a_reset(_: Gateway, device: Downloader) -> None:
    device.publish()
    device.cut_off()
    assert device.board.power_on() == "OK"
    device.board.deaf = False
    device.start()
    assert device.end() == ("COMPLETE", "2.05") and min(device.offsets) == CHECKPOINT


def a_download_says_why_it_ends(_: Gateway, device: Downloader) -> None:
    device.publish(100_001)
    device.start()
    assert device.end() == ("TOO_LARGE", "2.05") and device.offsets == []
    del FILES[f"/{device.board.name}"]
    device.start()
    assert device.end() == ("FAILED", "4.04")
    for size in 0, 10, 40:
        device.publish(size)
        device.start()
        assert device.end() == ("COMPLETE", "2.05")


def a_download_never_joins_two_versions(gateway: Gateway, device: Downloader) -> None:
    for size in SIZE, CHECKPOINT // 2:
        device.publish()
        device.cut_off()
        device.publish(size)
        # The gateway would go on serving its copy, unless the device has a new secret.
        assert device.board.provision(gateway.export(device.board.name)) == "OK"
        assert device.board.power_on() == "OK"
        device.board.deaf = False
        device.start()
        assert device.end() == ("COMPLETE", "2.05") and device.offsets[0] == 0


TESTS = [
    a_download_outlasts_loss_and_is_not_repeated,
    a_download_resumes_after_a_reset,
    a_download_never_joins_two_versions,
    a_download_says_why_it_ends,
]
