"""The command helper against the real gateway. Each step starts where the last ended."""

import time

from boards import PATIENCE_SECONDS, Board
from gateway import Gateway


def restart(board: Board) -> None:
    assert board.reported("p") == [], "a command was acted on twice"
    assert board.power_on() == "OK"
    assert board.tell("w") == "OK"


def await_action(board: Board, payload: bytes) -> None:
    assert board.expect("p").payload[4:] == payload


def await_outcome(gateway: Gateway, board: Board, command: str, *outcome: str) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while (found := gateway.outcome_of(board.name, command)) != outcome:
        assert time.monotonic() < deadline and found[1] is None, found
        time.sleep(0.05)


def acts_on_commands_in_order(gateway: Gateway, board: Board) -> None:
    payloads = [b"unlock", b"x" * 2000, b"y" * 64, b""]
    first, long, third, empty = (gateway.send_command(board.name, it) for it in payloads)
    restart(board)
    for payload, letter in (b"unlock", "s"), (b"y" * 64, "f"), (b"", "s"):
        await_action(board, payload)
        assert board.tell(letter, f"got {len(payload)}") == "OK"
    await_outcome(gateway, board, first, "confirmed", "got 6")
    await_outcome(gateway, board, long, "failed", "refused: too large")
    await_outcome(gateway, board, third, "failed", "got 64")
    await_outcome(gateway, board, empty, "confirmed", "got 0")


def acts_once_when_its_confirmation_is_lost(gateway: Gateway, board: Board) -> None:
    for reset, result in (False, "open"), (True, "acted: result lost"):
        command = gateway.send_command(board.name, b"unlock")
        await_action(board, b"unlock")
        board.mute = True
        sent = len(board.sent)
        assert board.tell("s", "open") == "OK"
        deadline = time.monotonic() + PATIENCE_SECONDS
        while len(board.sent) == sent:
            assert time.monotonic() < deadline, "it has sent no confirmation"
            time.sleep(0.01)
        assert gateway.outcome_of(board.name, command) == ("delivered", None)
        if reset:
            board.power_off()
        board.mute = False
        if reset:
            restart(board)
        await_outcome(gateway, board, command, "confirmed", result)


def does_not_act_again_after_a_crash_in_the_middle(gateway: Gateway, board: Board) -> None:
    command = gateway.send_command(board.name, b"unlock")
    following = gateway.send_command(board.name, b"lock")
    await_action(board, b"unlock")
    restart(board)
    await_action(board, b"lock")
    assert board.tell("s", "shut") == "OK"
    await_outcome(gateway, board, command, "failed", "interrupted: may have acted")
    await_outcome(gateway, board, following, "confirmed", "shut")
    assert board.reported("p") == []


STEPS = [
    acts_on_commands_in_order,
    acts_once_when_its_confirmation_is_lost,
    does_not_act_again_after_a_crash_in_the_middle,
]
