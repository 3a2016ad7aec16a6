"""Choosing what a world runs on."""

import re

from teem.engine.processor import Processor, new_processor
from teem.engine.runtime.heap import new_heap
from teem.engine.runtime.workers import available_threads
from teem.settings import SettingError, Settings, setting


class _Hardware(Settings):
    threads: int | None = setting(None, ge=1, le=4096)


def processor_for(device: str, threads: int | None) -> Processor:
    threads = _Hardware(threads=threads).threads or available_threads()
    if device == "cpu":
        return new_processor(threads)
    card = re.fullmatch(r"cuda(?::([0-9]{1,4}))?", device) if isinstance(device, str) else None
    if not card:
        raise SettingError(
            f'should be "cpu", "cuda", or one card such as "cuda:1", not {device!r}', ("device",)
        )
    from teem.engine.cuda.processor import Gpu

    return Gpu(new_heap(), threads, int(card[1] or 0))
