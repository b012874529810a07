"""Runs the end-to-end tests side by side, once `.ci/device` has built what they need."""

import contextlib
import functools
import re
import shutil
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import commands
import downloads
import restarts
import story
from agreement import agrees_in_every_cipher
from boards import DEVICE, Board
from examples import (
    an_export_that_a_board_may_hold_is_never_left_in_silence,
    the_posix_example_works,
    the_sketches_work_on_an_uno,
)
from gateway import Gateway
from rate_limit import waits_out_a_rate_limit

MAX_FLASH, MAX_RAM = 17 * 1024, 920
BOARDS = [
    ("atmega328p", "smallest"),
    ("atmega328p", "remote"),
    ("cortex-m3", "remote"),
    ("msp430", "remote"),
    ("host", "remote"),
    ("host", "keyed"),  # which takes only forward-secret grants
]
HELPED = ["atmega328p", "host"]
STARTED = time.monotonic()


def passed(subject: str, test: Callable[..., None]) -> None:
    print(f"{time.monotonic() - STARTED:5.1f} s  {subject}: {test.__name__.replace('_', ' ')}")


def tell(steps: Sequence[Callable[[Gateway, Board], None]], gateway: Gateway, board: Board) -> None:
    for step in steps:
        if step is story.follows_a_change_of_cipher and board.firmware == "smallest":
            continue  # it has one cipher
        step(gateway, board)
        passed(board.name, step)


def try_out(test: Callable[[Gateway, Path], None], gateway: Gateway, folder: Path) -> None:
    test(gateway, folder)
    passed("other", test)


def use_the_helpers(gateway: Gateway, board: Board) -> None:
    device = downloads.Downloader(gateway, board)
    for test in downloads.TESTS:
        test(gateway, device)
        passed(board.name, test)
    tell(commands.STEPS, gateway, board)


def side_by_side(tasks: Sequence[Callable[[], None]]) -> None:
    with ThreadPoolExecutor(len(tasks)) as pool:
        for result in [pool.submit(task) for task in tasks]:
            result.result()


def footprint(log: Path) -> tuple[int, int]:
    """The flash, and the most RAM in use at any instruction of any run."""
    runs = re.findall(r"flash (\d+) static (\d+) stack (\d+)", log.read_text())
    flash, static, stack = max(((int(f), int(d), int(s)) for f, d, s in runs), key=sum)
    print(f"{log.parent.name}: {flash} bytes of flash, and of RAM {static} + {stack} on the stack")
    return flash, static + stack


def main() -> None:
    folder = DEVICE / "target/end-to-end"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    with contextlib.ExitStack() as cleanup:
        files = cleanup.enter_context(downloads.file_server())
        gateway = Gateway(folder, f"routes: [{{path: /f, to: '{files}'}}]")
        cleanup.callback(gateway.kill)
        boards = [Board(folder / "-".join(board), *board, gateway.port) for board in BOARDS]
        helped = [Board(folder / f"{kind}-h", kind, "helped", gateway.port) for kind in HELPED]
        for board in boards + helped:
            cleanup.callback(board.power_off)

        others = [
            agrees_in_every_cipher,
            the_sketches_work_on_an_uno,
            an_export_that_a_board_may_hold_is_never_left_in_silence,
            the_posix_example_works,
        ]
        side_by_side(
            [functools.partial(tell, story.BEFORE_RESTART, gateway, board) for board in boards]
            + [functools.partial(use_the_helpers, gateway, board) for board in helped]
            + [functools.partial(try_out, test, gateway, folder) for test in others]
        )
        gateway.crash()
        gateway.start()
        side_by_side([functools.partial(tell, story.AFTER_RESTART, gateway, b) for b in boards])
        with restarts.Fleet(gateway, folder) as fleet:
            for test in restarts.TESTS:
                test(gateway, fleet)
                passed("fleet", test)
        # Last, since the limit holds for every device.
        try_out(waits_out_a_rate_limit, gateway, folder)

    footprint(folder / "uno/Sensor.log")
    footprint(helped[0].log)
    footprint(boards[1].log)
    flash, ram = footprint(boards[0].log)
    assert flash <= MAX_FLASH and ram <= MAX_RAM, f"over {MAX_FLASH} of flash or {MAX_RAM} of RAM"


if __name__ == "__main__":
    main()
