"""A reading runs once, and an observer returns, whatever befalls the real gateway or the path."""

import contextlib
import time
from pathlib import Path

from boards import PATIENCE_SECONDS, Board
from gateway import Gateway
from service import Service
from story import CHACHA, echo, notify

PATH = "/readings"


class Fleet(contextlib.ExitStack):
    """Boards on the host, whose clocks keep real time, and the service that they post to."""

    def __init__(self, gateway: Gateway, folder: Path) -> None:
        super().__init__()
        self._gateway, self._folder = gateway, folder
        self.service = Service()
        self.callback(self.service.close)
        gateway.configure(f"routes: [{{path: {PATH}, to: '{self.service.url}'}}]")

    def board(self, name: str, firmware: str = "remote") -> Board:
        """One that holds a grant."""
        board = Board(self._folder / name, "host", firmware, self._gateway.port)
        self.callback(board.power_off)
        self._gateway.enrol(name, CHACHA, [CHACHA])
        assert board.provision(self._gateway.export(name)) == board.power_on() == "OK"
        deadline = time.monotonic() + PATIENCE_SECONDS
        while board.request("p", PATH, b"first").code != "2.04":
            assert time.monotonic() < deadline, "the gateway has not taken up the route"
            time.sleep(0.2)
        return board

    def post(self, board: Board, letter: str = "p") -> None:
        assert board.tell(letter, PATH, board.name.encode()) == "OK"

    def check_answered(self, board: Board, runs: int = 1) -> None:
        report, reading = board.expect("r"), board.name.encode()
        assert (report.status, report.code, report.payload) == ("OK", "2.04", reading), report
        keys = self.service.runs[reading]
        assert len(keys) == runs and set(keys) == {keys[0]} and keys[0], (board.name, keys)

    def check_unknown(self, board: Board, runs: int) -> None:
        report = board.expect("r")
        assert (report.status, report.may_have_run) == ("OUTCOME_UNKNOWN", True), report
        echo(board)
        assert len(self.service.runs[board.name.encode()]) == runs, self.service.runs


def a_reply_that_went_to_an_old_port_is_fetched(_: Gateway, fleet: Fleet) -> None:
    for letter in "pr":
        board = fleet.board(f"rebound-{letter}")
        fleet.service.meanwhile = board.change_port
        fleet.post(board, letter)
        fleet.check_answered(board)
        assert len(set(board.sent[-3:])) == 3, "no offer and inquiry followed the request"


def a_clean_restart_costs_no_reading_and_no_observer(gateway: Gateway, fleet: Fleet) -> None:
    idle, early, observer = map(fleet.board, ["idle-at-stop", "sent-while-stopped", "observer"])
    assert observer.tell("o") == "OK"
    assert observer.expect("o").code == "2.05"
    gateway.stop()
    fleet.post(early)
    gateway.start()
    ready = time.monotonic()
    # It has no other reason to register: its refresh is 900 seconds away.
    assert observer.expect("o", lambda report: report.status == "OK").code == "2.05"
    assert time.monotonic() - ready < 10
    notify(gateway, observer, b"back")
    fleet.post(idle)
    fleet.check_answered(idle)
    fleet.check_answered(early)


def a_crash_doubles_only_what_is_repeatable(gateway: Gateway, fleet: Fleet) -> None:
    idle, unstated = fleet.board("idle-at-crash"), fleet.board("unstated-clock")
    steady, running, repeatable = (
        fleet.board(name, "steady") for name in ["steady-clock", "running", "repeatable"]
    )
    for board, letter in (running, "p"), (repeatable, "r"):
        board.deaf = True
        fleet.post(board, letter)
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not fleet.service.runs[board.name.encode()]:
            assert time.monotonic() < deadline, "the reading has not run"
            time.sleep(0.01)
    gateway.crash()
    running.deaf = repeatable.deaf = False
    fleet.post(steady)
    fleet.post(unstated)
    gateway.start()
    fleet.check_answered(steady)
    fleet.check_answered(repeatable, runs=2)
    fleet.check_unknown(running, runs=1)
    fleet.check_unknown(unstated, runs=0)
    fleet.post(idle)
    fleet.check_answered(idle)


TESTS = [
    a_reply_that_went_to_an_old_port_is_fetched,
    a_clean_restart_costs_no_reading_and_no_observer,
    a_crash_doubles_only_what_is_repeatable,
]
