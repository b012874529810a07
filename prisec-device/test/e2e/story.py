"""What every board goes through, against the real gateway. Each step starts where the last ended."""

from boards import Board, Report
from gateway import Gateway

CHACHA, ASCON = "ChaCha20-Poly1305", "Ascon-AEAD128"
ID_BYTE = {CHACHA: 24, ASCON: -65641 & 0xFF}


def echo(board: Board, letter: str = "p", payload: bytes = b"21.5 \xc0\xdb") -> Report:
    report = board.request(letter, "/echo", payload)
    assert (report.status, report.code, report.payload) == ("OK", "2.04", payload), report
    return report


def notify(gateway: Gateway, board: Board, value: bytes) -> Report:
    gateway.put_inbox(board.name, value)
    return board.expect("o", lambda report: report.status == "OK" and report.payload == value)


def sends_nothing_while_blank(gateway: Gateway, board: Board) -> None:
    gateway.enrol(board.name, CHACHA, [CHACHA])
    assert board.power_on() == "STORAGE_BLANK"
    assert board.tell("p", "/echo") == "NOT_INITIALIZED"
    assert board.sent == []


def gets_a_grant_and_posts_a_reading(gateway: Gateway, board: Board) -> None:
    export = gateway.export(board.name)
    assert board.provision(export) == "OK"
    assert board.power_on() == "OK"
    assert echo(board).cipher == ID_BYTE[CHACHA]
    assert not any(b"21.5" in datagram for datagram in board.sent + board.received)
    assert board.provision(export) == "EXPORT_USED"


def recovers_from_a_reset(gateway: Gateway, board: Board) -> None:
    assert board.power_on() == "OK"
    echo(board)
    stored = board.storage.read_bytes()
    echo(board)
    assert board.storage.read_bytes() == stored


def drops_bad_datagrams_and_retransmits(gateway: Gateway, board: Board) -> None:
    replayed = board.received[-1]
    board.tamper = lambda real: [real[:-1] + bytes([real[-1] ^ 1]), real + bytes(300), b"\xff"]
    echo(board)
    assert board.sent[-1] == board.sent[-2]
    board.deliver(replayed)
    for cause in "FORGED", "OVERSIZED", "MALFORMED", "UNEXPECTED":
        board.expect("d", lambda report, cause=cause: report.status == cause)  # type: ignore[misc]


def observes_its_inbox(gateway: Gateway, board: Board) -> None:
    assert board.tell("o") == "OK"
    assert board.expect("o").code == "2.05"
    notify(gateway, board, b"lamp on")


def follows_a_change_of_cipher(gateway: Gateway, board: Board) -> None:
    gateway.allow(board.name, [ASCON])
    # First told by the observation's last notification, then by the response to a request.
    assert notify(gateway, board, b"lamp off").cipher == ID_BYTE[ASCON]
    assert echo(board).cipher == ID_BYTE[ASCON]
    assert board.tell("c") == "OK"
    gateway.allow(board.name, [ASCON, CHACHA])
    gateway.move(board.name, "advanced", "public")
    assert echo(board).cipher == ID_BYTE[CHACHA]
    assert board.tell("o") == "OK"
    notify(gateway, board, b"lamp dim")


def learns_why_it_is_refused(gateway: Gateway, board: Board) -> None:
    gateway.move(board.name, "blocked", "private")
    report = board.request("p", "/echo")
    assert (report.status, report.code, report.may_have_run) == ("BLOCKED", "4.03", False), report
    gateway.allow(board.name, [ASCON])
    gateway.move(board.name, "admin", "public")
    assert board.request("p", "/echo").status == "BELOW_FLOOR"
    gateway.allow(board.name, [CHACHA])
    assert board.tell("c") == board.tell("n") == board.tell("o") == "OK"
    notify(gateway, board, b"welcome back")


def recovers_from_the_gateways_crash(gateway: Gateway, board: Board) -> None:
    echo(board)
    notify(gateway, board, b"still there")


def is_shut_out_by_a_new_export(gateway: Gateway, board: Board) -> None:
    export = gateway.export(board.name)
    report = board.request("p", "/echo")
    assert (report.status, report.may_have_run) == ("REJECTED", True), report
    assert board.provision(export) == "OK"
    assert board.power_on() == "OK"
    echo(board)


def sends_nothing_once_corrupt(gateway: Gateway, board: Board) -> None:
    board.power_off()
    stored = bytearray(board.storage.read_bytes())
    stored[20] ^= 1
    board.storage.write_bytes(stored)
    board.sent.clear()
    assert board.power_on() == "STORAGE_CORRUPT"
    assert board.tell("p", "/echo") == "NOT_INITIALIZED"
    assert board.sent == []


BEFORE_RESTART = [
    sends_nothing_while_blank,
    gets_a_grant_and_posts_a_reading,
    recovers_from_a_reset,
    drops_bad_datagrams_and_retransmits,
    observes_its_inbox,
    follows_a_change_of_cipher,
    learns_why_it_is_refused,
]
AFTER_RESTART = [
    recovers_from_the_gateways_crash,
    is_shut_out_by_a_new_export,
    sends_nothing_once_corrupt,
]
