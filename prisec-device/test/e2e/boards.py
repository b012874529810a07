"""Test firmware on a simulated board, with its serial line bridged to the gateway."""

import contextlib
import enum
import queue
import re
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from prisec_serial import TEXT, Deframer, frame

DEVICE = Path(__file__).resolve().parents[2]
FIRMWARE = DEVICE / "target/firmware"

# Only a failing test waits this long.
PATIENCE_SECONDS = 90


def names_in(header: str, prefix: str, first: str) -> list[str]:
    """The constants of the enum that begins with `first`, in order and without their prefix."""
    text = (DEVICE / "src" / header).read_text()
    return re.findall(
        rf"{prefix}(\w+)", text[text.index(f"  {prefix}{first},") :].partition("}")[0]
    )


Status = enum.IntEnum("Status", names_in("prisec.h", "PRISEC_", "OK"), start=0)  # type: ignore[misc]


def launcher(kind: str, firmware: str) -> list[str | Path]:
    """Each of these has its serial line on standard input and output, and uses storage.bin."""
    image = FIRMWARE / kind / f"{firmware}.elf"
    qemu = "qemu-system-arm -M lm3s6965evb -nodefaults -display none -serial stdio -semihosting"
    commands: dict[str, list[str | Path]] = {
        "atmega328p": [FIRMWARE / "simavr-board", image],
        "cortex-m3": [*qemu.split(), "-kernel", image],
        "msp430": [sys.executable, Path(__file__).with_name("msp430_board.py"), image],
        "host": [DEVICE / "target/host/test" / firmware],
    }
    return commands[kind]


@dataclass(frozen=True)
class Report:
    """What remote.c says after a command, a reply or a dropped datagram."""

    status: str
    code: str
    may_have_run: bool
    cipher: int  # the lowest byte of its COSE id
    payload: bytes

    @staticmethod
    def parse(fields: bytes) -> "Report":
        status, code, may_have_run, _, cipher = fields.ljust(5, b"\0")[:5]
        code_text = f"{code >> 5}.{code & 31:02}"
        return Report(Status(status).name, code_text, bool(may_have_run), cipher, fields[7:])


class Board:
    def __init__(self, folder: Path, kind: str, firmware: str, gateway_port: int) -> None:
        self.name, self.kind, self.firmware = folder.name, kind, firmware
        self.storage = folder / "storage.bin"
        folder.mkdir()
        self.storage.write_bytes(b"\xff" * 1024)
        self.sent: list[bytes] = []
        self.received: list[bytes] = []
        # What the board gets in place of the gateway's next datagram.
        self.tamper: Callable[[bytes], list[bytes]] | None = None
        self.deaf = self.mute = False
        self._process: subprocess.Popen[bytes] | None = None
        self._gateway_port = gateway_port
        self.change_port()

    def change_port(self) -> None:
        """As a NAT does: the board is not told, and what comes to the old port is lost."""
        udp = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        udp.connect(("127.0.0.1", self._gateway_port))
        self._udp = udp
        threading.Thread(target=self._carry_to_board, args=[udp], daemon=True).start()

    def power_on(self, firmware: str | None = None) -> str:
        """Flashes and resets the board, and returns how its start went."""
        self.power_off()
        self._reports: dict[int, queue.Queue[Report]] = {s: queue.Queue() for s in b"ipcrod"}
        with self.log.open("ab") as log:
            self._process = subprocess.Popen(
                launcher(self.kind, firmware or self.firmware),
                cwd=self.storage.parent,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                bufsize=0,
            )
        self._reader = threading.Thread(target=self._carry_from, args=[self._process], daemon=True)
        self._reader.start()
        return self.expect("i").status

    def power_off(self) -> None:
        process, self._process = self._process, None
        if process is None:
            return
        assert process.stdin is not None
        crashed = process.poll() is not None
        process.stdin.close()
        if self.kind == "cortex-m3":
            process.kill()
        try:
            process.wait(PATIENCE_SECONDS)
        finally:
            process.kill()
        self._reader.join()
        assert not crashed, f"{self.name} has crashed:\n{self.log.read_text()}"

    @property
    def log(self) -> Path:
        return self.storage.with_name("log.txt")

    def provision(self, export: bytes) -> str:
        self.power_on("provisioner")
        self.deliver(TEXT + export)
        return self.expect("p").status

    def tell(self, letter: str, path: str = "", payload: bytes = b"") -> str:
        self.deliver(TEXT + (letter + path).encode() + b"\0" + payload)
        return self.expect("c").status

    def request(self, letter: str, path: str, payload: bytes = b"") -> Report:
        assert self.tell(letter, path, payload) == "OK"
        return self.expect("r")

    def expect(self, subject: str, wanted: Callable[[Report], bool] = lambda _: True) -> Report:
        deadline = time.monotonic() + PATIENCE_SECONDS
        passed = []
        with contextlib.suppress(queue.Empty):
            while True:
                left = max(0, deadline - time.monotonic())
                passed.append(self._reports[ord(subject)].get(timeout=left))
                if wanted(passed[-1]):
                    return passed[-1]
        raise AssertionError(f"{self.name}: no '{subject}' after {passed}\n{self.log.read_text()}")

    def reported(self, subject: str) -> list[Report]:
        """Takes the reports that have come, without waiting for more."""
        reports = self._reports[ord(subject)]
        return [reports.get() for _ in range(reports.qsize())]

    def deliver(self, datagram: bytes) -> None:
        process = self._process
        # The board may be off, or going off.
        with contextlib.suppress(OSError, ValueError):
            if process is not None and process.stdin is not None:
                process.stdin.write(frame(datagram))

    def _carry_to_board(self, udp: socket.socket) -> None:
        while True:
            with contextlib.suppress(ConnectionError):
                datagram = udp.recv(2048)
                if self.deaf or udp is not self._udp:
                    continue
                self.received.append(datagram)
                tamper, self.tamper = self.tamper, None
                for delivered in tamper(datagram) if tamper else [datagram]:
                    self.deliver(delivered)

    def _carry_from(self, process: "subprocess.Popen[bytes]") -> None:
        assert process.stdout is not None
        deframer = Deframer()
        while data := process.stdout.read(2048):
            for datagram in deframer.feed(data):
                if datagram.startswith(TEXT):
                    self._reports[datagram[1]].put(Report.parse(datagram[2:]))
                    continue
                self.sent.append(datagram)
                with contextlib.suppress(ConnectionError):
                    if not self.mute:
                        self._udp.send(datagram)
