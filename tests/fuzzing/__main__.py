"""Fuzz for a while, giving each target the same time. A target and a number always make the same input."""

import argparse
import random
import sys
import time
from collections import Counter
from pathlib import Path

from fuzzing.rounds import outcomes
from fuzzing.targets import TARGETS

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("targets", nargs="*", help=f"the starts of their names: {' '.join(TARGETS)}")
parser.add_argument("--seconds", type=float, default=600)
parser.add_argument("--first", type=int, default=random.randrange(10**9), help="the first number")
parser.add_argument("--folder", type=Path, default=Path("out/fuzz"), help="for the inputs that fail")
options = parser.parse_args()
spent = {name: 0.0 for name in TARGETS if name.startswith(tuple(options.targets or [""]))}
tried, totals, faults = Counter(), Counter(), Counter()


def cases():
    end = time.monotonic() + options.seconds
    while time.monotonic() < end:
        target = min(spent, key=spent.get)
        yield target, options.first + tried[target]


for target, number, outcome in outcomes(cases(), options.folder):
    spent[target] += outcome["seconds"] + 0.002
    tried[target] += 1
    totals[outcome.get("outcome", "failed")] += 1
    if fault := outcome.get("fault"):
        faults[fault] += 1
        if faults[fault] == 1:
            print(f"{options.folder / target}-{number}: {fault}: {outcome['detail']}", flush=True)
print(", ".join(f"{count:,} {outcome}" for outcome, count in totals.items()))
sys.exit(bool(faults))
