"""Our lat_ctx, the original and perf, each as a black box that gives figures and a time."""

import math
import os
import re
import shutil
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from measure import LAT_CTX, PINNED, Skipped, timed

# Without these, the original can calibrate for minutes.
BEST_CASE = {"ENOUGH": "5000", "TIMING_O": "0", "LOOP_O": "0"}
OUR_CHOICE = {"ENOUGH": "", "TIMING_O": "", "LOOP_O": ""}


@dataclass(frozen=True)
class Answer:
    seconds: float
    rows: dict[str, float]  # by "16k 2"


def program(name: str) -> str:
    path = shutil.which(name)
    if not path:
        raise Skipped(f"{name} is not installed")
    return path


def perf_pipe_ns(loops: int, times: int) -> list[float]:
    """Round trips of perf bench sched pipe, each the mean of a run of its own."""
    command = (*PINNED, program("perf"), "bench", "sched", "pipe", "-l", loops)
    text = "".join(timed(*command).stdout for _ in range(times))
    return [1000 * float(usec) for usec in re.findall(r"([\d.]+) usecs/op", text)]


def peer_path() -> str:
    if not os.environ.get("PEER_LAT_CTX"):
        raise Skipped("PEER_LAT_CTX does not name the original lat_ctx")
    return program(os.environ["PEER_LAT_CTX"])


def answer(path: object, env: dict[str, str], commands: Sequence[str]) -> Answer:
    seconds, rows = 0.0, {}
    for arguments in commands:
        done = timed(*PINNED, path, *arguments.split(), env=env)
        seconds += done.seconds
        size = re.findall(r"size=(\w+)", done.stderr)[0]
        for count, usec in re.findall(r"^(\d+) (\S+)$", done.stderr, re.MULTILINE):
            rows[f"{size} {count}"] = float(usec)
    return Answer(seconds, rows)


def ours(*commands: str) -> Answer:
    return answer(LAT_CTX, OUR_CHOICE, commands)


def theirs(*commands: str) -> Answer:
    return answer(peer_path(), BEST_CASE, commands)


def in_turn(
    commands: Sequence[str], pairs: int, side: Callable[[str], Answer] = ours
) -> tuple[float, dict[str, float]]:
    """The medians of side/theirs: for the time of all the commands, and for each row."""
    peer_path()
    times: list[float] = []
    rows: dict[str, list[float]] = {}
    for pair in range(pairs):
        seconds = their_seconds = 0.0
        for command in commands:
            if pair % 2:
                got, original = side(command), theirs(command)
            else:
                original, got = theirs(command), side(command)
            seconds += got.seconds
            their_seconds += original.seconds
            # A row that one of the two left out is as far off as a row can be.
            for key in got.rows | original.rows:
                usec = original.rows.get(key)
                rows.setdefault(key, []).append(got.rows.get(key, 0) / usec if usec else math.inf)
        times.append(seconds / their_seconds)
    return statistics.median(times), {key: statistics.median(rows[key]) for key in rows}
