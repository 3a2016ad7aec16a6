"""A dataset's folder: clips that appear whole, and the files that list them."""

import contextlib
import io
import json
import re
import shutil
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from teem.batch.clip import COCO_FILE, SPLIT
from teem.batch.coco import join_coco
from teem.batch.journal import Journal
from teem.errors import TeemError
from teem.files import check_replaceable, whole_output

FORMAT_VERSION = 1
INDEX_FILE = "dataset.json"

_JOURNAL, _INCOMING = ".resume", "incoming"
_SEQMAP = f"seqmaps/{SPLIT}.txt"
_CLIP_FILE = re.compile(
    r"(v\d+-)?seed-?\d+-cam\d+/"
    r"((img1|masks)/\d{6}\.(jpg|png)|gt/gt\.txt|seqinfo\.ini|animals\.csv|(cameras|annotations)\.json)"
)
_SYSTEM_FILES = (".DS_Store", "Thumbs.db", "desktop.ini")


def check_folder(folder: Path) -> None:
    """Refuse a folder that holds other files. Only one that teem has started is ever written over."""
    with _writing(folder):
        if folder.is_file():
            raise TeemError(f"{folder}: this is a file; name a folder for the dataset")
        has_things = folder.is_dir() and any(each.name not in _SYSTEM_FILES for each in folder.iterdir())
        if has_things and not (folder / _JOURNAL).is_dir():
            raise TeemError(f"{folder}: holds other files; name a new or empty folder")


class DatasetFolder:
    """An earlier dataset that is to be discarded stays until the first new run has succeeded."""

    def __init__(self, folder: Path, fingerprint: Mapping[str, str], *, restart: bool) -> None:
        self._folder, self.clips, self._fingerprint = folder, folder / SPLIT, fingerprint
        if restart:
            for file in self._our_files("*"):
                check_replaceable(file)
        self._journal = None if restart else self._opened(restart=False)

    def _opened(self, *, restart: bool) -> Journal:
        journal = Journal(self._folder / _JOURNAL, self._fingerprint, restart=restart)
        if journal.is_new:
            with _writing(self._folder):
                for name in (INDEX_FILE, COCO_FILE, _SEQMAP):
                    (self._folder / name).unlink(missing_ok=True)
                self._discard("*")
        return journal

    def _our_files(self, clips: str) -> list[Path]:
        files = self.clips.glob(f"{clips}/**/*")
        return [each for each in files if _CLIP_FILE.fullmatch(each.relative_to(self.clips).as_posix())]

    def _discard(self, clips: str) -> None:
        """What the user has added stays, such as a detector's results."""
        files = self._our_files(clips)
        for file in files:
            check_replaceable(file)
        for file in files:
            file.unlink()
        folders = {folder for file in files for folder in file.parents if self.clips in folder.parents}
        for folder in sorted(folders, reverse=True):
            if not any(folder.iterdir()):
                folder.rmdir()

    def notes_of(self, run: str, clips: Sequence[str]) -> dict[str, Any] | None:
        """What was noted about a finished run, or None if the run has to be filmed."""
        notes = self._journal and self._journal.read(run)
        is_there = all((self.clips / clip / COCO_FILE).is_file() for clip in clips)
        return notes if is_there and isinstance(notes, dict) else None

    def add(self, run: str, clips: Sequence[str], packed: bytes, notes: dict[str, Any]) -> None:
        self._journal = self._journal or self._opened(restart=True)
        incoming = self._folder / _JOURNAL / _INCOMING
        with _writing(self._folder), zipfile.ZipFile(io.BytesIO(packed)) as archive:
            _delete(incoming)
            archive.extractall(incoming)
            self.clips.mkdir(exist_ok=True)
            for clip in clips:
                self._discard(clip)
                if (self.clips / clip).exists():
                    shutil.copytree(incoming / clip, self.clips / clip, dirs_exist_ok=True)
                else:
                    (incoming / clip).rename(self.clips / clip)
            _delete(incoming)
        self._journal.write(run, notes)

    def write_lists(self, clips: Sequence[str], index: dict[str, Any]) -> None:
        if self._journal is None:
            return
        with whole_output(self._folder / COCO_FILE) as draft:
            join_coco(draft, [self.clips / clip / COCO_FILE for clip in clips])
        with whole_output(self._folder / _SEQMAP) as draft:
            draft.write_text("".join(f"{line}\n" for line in ("name", *clips)), encoding="utf-8")
        with whole_output(self._folder / INDEX_FILE) as draft:
            draft.write_text(
                json.dumps({"version": FORMAT_VERSION} | index, indent=1) + "\n", encoding="utf-8"
            )


def _delete(folder: Path) -> None:
    if folder.exists():
        shutil.rmtree(folder)


@contextlib.contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise TeemError(
            f"{folder}: can't be written ({error.strerror or error}); check the folder and its free space"
        ) from error
