"""Runs each function bench_* of each module bench_*.py, or those whose name holds a given word.

A function long_* takes minutes. It runs only if it is named: ONLY=long_rows, or ONLY=long for all.
"""

import importlib
import sys
import time
from pathlib import Path

from measure import Skipped, report, verdicts


def is_chosen(module: str, name: str, words: list[str]) -> bool:
    if name.startswith("long_"):
        return any(word.startswith("long") and name.startswith(word) for word in words)
    return name.startswith("bench_") and any(word in f"{module}.{name}" for word in words or [""])


def main(words: list[str]) -> int:
    for path in sorted(Path(__file__).parent.glob("bench_*.py")):
        for name, function in list(vars(importlib.import_module(path.stem)).items()):
            if callable(function) and is_chosen(path.stem, name, words):
                print(function.__doc__, flush=True)
                start = time.monotonic()
                try:
                    function()
                except Skipped as reason:
                    verdicts["skipped"] += 1
                    print(f"  skipped: {reason}")
                except RuntimeError as error:
                    report(str(error), "failed", "a figure")
                print(f"  ({time.monotonic() - start:.0f} s)", flush=True)
    print(f"{verdicts['met']} met, {verdicts['MISSED']} missed, {verdicts['skipped']} skipped")
    return 1 if verdicts["MISSED"] else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
