"""The child that tries the inputs, under a cap on memory. It answers each with a line of JSON."""

import faulthandler
import functools
import json
import random
import resource
import shutil
import signal
import sys
import time
import traceback
import warnings
from pathlib import Path

import teem
from fuzzing.mutations import mutated
from fuzzing.targets import TARGETS, seed_files, write

MOST_BYTES = 4 * 2**30
MOST_CPU_S = 10
STUCK_S = 90  # in code that Python can't interrupt


class TooSlow(BaseException):
    pass


def interrupt(*_):
    raise TooSlow(f"over {MOST_CPU_S} s")


@functools.cache
def proven_seed(target, folder):
    """An undamaged file must work, and loads what it needs outside the time limit."""
    files = seed_files(target)
    TARGETS[target][0](write(files, folder / target))
    shutil.rmtree(folder / target)
    return files


def damaged(files, rng):
    name = rng.choice([*files, *list(files)[:1] * 2])
    return files | {name: mutated(name, files[name], rng)}


def outcome_of(use, path):
    signal.setitimer(signal.ITIMER_PROF, MOST_CPU_S, MOST_CPU_S)
    faulthandler.dump_traceback_later(STUCK_S, exit=True)
    try:
        use(path)
    except teem.TeemError as error:
        # Running out of memory is no refusal, whatever it is called.
        while error and not isinstance(error, MemoryError):
            error = error.__context__
        return {"fault": "MemoryError", "detail": "as a TeemError"} if error else {"outcome": "refused"}
    except (Exception, TooSlow) as error:
        frames = [each for each in traceback.extract_tb(error.__traceback__) if "src/teem" in each.filename]
        places = [f"{each.filename.partition('src/teem/')[2]}:{each.lineno}" for each in frames[::-1][:4]]
        fault = f"{type(error).__name__} at {places[0] if places else use.__name__}"
        return {"fault": fault, "detail": f"{str(error)[:150]!a} from {' '.join(places[1:])}"}
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        faulthandler.cancel_dump_traceback_later()
    return {"outcome": "read"}


def main(folder):
    resource.setrlimit(resource.RLIMIT_AS, (MOST_BYTES, MOST_BYTES))
    signal.signal(signal.SIGPROF, interrupt)
    warnings.simplefilter("ignore")
    faulthandler.enable()
    for line in sys.stdin:
        target, number = line.split()
        files = damaged(proven_seed(target, folder), random.Random(line))
        path, start = write(files, folder / f"{target}-{number}"), time.process_time()
        outcome = outcome_of(TARGETS[target][0], path)
        if "fault" not in outcome:
            shutil.rmtree(path.parent)
        print(json.dumps(outcome | {"seconds": time.process_time() - start}), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
