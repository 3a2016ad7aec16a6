"""Labeled footage, as the field's own tools read it."""

import csv
import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from pycocotools import mask as coco_masks
from pycocotools.coco import COCO
from support.batch_project import contents

import teem
from teem.batch.coco import run_length_codes

pytestmark = pytest.mark.filterwarnings("ignore:__array__ implementation:DeprecationWarning")

SCENE = """
seed = 3
solid = [{ shape = "box", size = [0.5, 0.5, 9], at = [0, -4, 50] }]
group = [
    { species = "starling", count = 25, at = [0, 0, 50], radius = 2 },
    { species = "gull", count = 3, at = [0, 0, 50], radius = 2, name = "+gulls" },
]
"""
CAMERAS = "position=[0,-9,50],target=[0,0,50]", "orbit,distance=9,bearing=90"
OPTIONS = {"seconds": 0.12, "fps": 25, "size": (240, 136), "randomize": "all", "workers": 1}
# In a process of its own, since it loads OpenCV with its own copies of many libraries.
TRACKEVAL = """
import sys, trackeval
quiet = {"PRINT_CONFIG": False}
folders = {"GT_FOLDER": sys.argv[1], "TRACKERS_FOLDER": sys.argv[2], "BENCHMARK": "teem"}
data = trackeval.datasets.MotChallenge2DBox(folders | quiet)
for name in data.seq_list:
    clip = data.get_preprocessed_seq_data(data.get_raw_seq_data("exact", name), "pedestrian")
    print("score", name, clip["num_gt_dets"], trackeval.metrics.HOTA().eval_sequence(clip)["HOTA"].min())
"""


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """Two seeds from two cameras, by the command."""
    folder = tmp_path_factory.mktemp("dataset")
    (folder / "scene.toml").write_text(SCENE)
    options = "scene.toml -o out --seeds 2 --seconds 0.12 --fps 25 --size 240x136 --randomize all --workers 1"
    command = [
        sys.executable,
        "-m",
        "teem",
        "dataset",
        *options.split(),
        *(f"--camera={each}" for each in CAMERAS),
    ]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.stdout == "Wrote out, with 4 clips\n", done.stderr
    return folder / "out"


def again(made, output, **changes):
    cameras = [teem.Camera(position=(0, -9, 50), target=(0, 0, 50)), teem.OrbitCamera(distance=9, bearing=90)]
    return teem.dataset(made.parent / "scene.toml", output, cameras=cameras, **OPTIONS | changes)


def test_pycocotools_reads_it_boxes_fit_masks_and_positions_project_into_boxes(made):
    coco = COCO(made / "annotations.json")
    assert len(coco.imgs) == 12 and len(coco.anns) == len(coco.dataset["annotations"]) > 200
    assert [each["name"] for each in coco.cats.values()] == ["gull", "starling"]
    for image in coco.imgs.values():
        assert Image.open(made / image["file_name"]).size == (image["width"], image["height"]) == (240, 136)
        mask = Image.open((made / image["file_name"].replace("img1", "masks")).with_suffix(".png"))
        tracks, annotations = np.asarray(mask) @ [1, 256, 65536], coco.imgToAnns[image["id"]]
        assert set(np.unique(tracks)) - {0} == {each["track_id"] for each in annotations}
        for each in annotations:
            assert np.array_equal(coco.annToMask(each), tracks == each["track_id"])
            assert coco_masks.toBbox(each["segmentation"]).tolist() == each["bbox"]
            assert coco_masks.area(each["segmentation"]) == each["area"]
            assert each["visibility"] < 1 or each["bbox"] == each["full_bbox"]
            assert coco.cats[each["category_id"]]["name"] == ("gull" if each["track_id"] > 25 else "starling")
            u, v, depth = np.array(image["intrinsics"]) @ image["extrinsics"] @ [*each["position"], 1]
            left, top, width, height = each["full_bbox"]
            assert left <= u / depth <= left + width and top <= v / depth <= top + height
    assert 0.1 < np.mean([each["visibility"] < 1 for each in coco.anns.values()]) < 0.9


def test_trackeval_gives_cocos_boxes_full_marks(made, tmp_path):
    coco, counts = json.loads((made / "annotations.json").read_text()), {}
    frames = {image["id"]: image["frame_id"] + 1 for image in coco["images"]}
    (tracker := tmp_path / "teem-train/exact/data").mkdir(parents=True)
    for video in coco["videos"]:
        own = [each for each in coco["annotations"] if each["video_id"] == video["id"]]
        rows = [
            (frames[each["image_id"]], each["track_id"], *np.add(each["full_bbox"], (1, 1, 0, 0)))
            for each in own
        ]
        np.savetxt(tracker / f"{video['name']}.txt", [(*row, 1, -1, -1, -1) for row in rows], "%d", ",")
        counts[video["name"]] = len(rows)
    printed = subprocess.check_output([sys.executable, "-c", TRACKEVAL, made, tmp_path], text=True)
    scores = [line.split()[1:] for line in printed.splitlines() if line.startswith("score")]
    assert scores == [[name, str(count), "1.0"] for name, count in counts.items()] and len(scores) == 4


def test_every_camera_shows_the_scenes_own_flight_in_a_look_that_differs_by_seed(made):
    world = teem.load(made.parent / "scene.toml", seed=4)
    world.run(4 / 60)
    world.step(1.8 / 60)  # poses then lie at 4.8 ticks, which is 2 / 25 s
    truth = np.vstack([group.poses().position for group in world.groups.values()])
    for clip in ("seed4-cam1", "seed4-cam2"):
        rows = list(csv.DictReader((made / "teem-train" / clip / "animals.csv").read_text().splitlines()))
        rows = [row for row in rows if row["frame"] == "3"]
        places = [[float(row[axis]) for axis in "xyz"] for row in rows]
        assert places == pytest.approx(truth[[int(row["id"]) - 1 for row in rows]], abs=1e-4)
        assert {row["group"] for row in rows} == {"starling", "'+gulls"}
    first, second = json.loads((made / "dataset.json").read_text())["runs"]
    assert first["sky"] != second["sky"] and first["gains"] != second["gains"]
    cameras = [json.loads((made / f"teem-train/seed{seed}-cam1/cameras.json").read_text()) for seed in (3, 4)]
    assert cameras[0][0]["projection"] == cameras[0][2]["projection"] != cameras[1][0]["projection"]


def test_a_dataset_resumes_to_the_same_bytes_and_mixes_nothing_in(made, tmp_path):
    copy, counts = shutil.copytree(made, tmp_path / "copy"), []
    with pytest.raises(teem.TeemError, match="the option fps changed"):
        again(made, copy, seeds=2, fps=30)
    shutil.rmtree(copy / "teem-train/seed4-cam2")
    (copy / "annotations.json").unlink()
    clips = again(made, copy, seeds=2, progress=lambda done, total: counts.append(done))
    assert counts == [6, 8, 10, 11, 12] and len(clips) == 4
    assert contents(copy) == contents(made)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"randomize": "colours"}, "did you mean 'colors'"),
        ({"images": "bmp"}, "images"),
        ({"seconds": 3600}, "film shorter clips"),
        ({"vary": {"sky.hase": "1,2"}}, "did you mean 'haze'"),
        ({"output": ".", "restart": True}, "holds other files"),
    ],
)
def test_bad_input_writes_nothing(options, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.txt").touch()
    with pytest.raises(teem.TeemError, match=message):
        teem.dataset("couzin", **{"output": "out"} | options)
    assert [path.name for path in tmp_path.iterdir()] == ["mine.txt"]


@pytest.mark.parametrize(("shape", "share"), [((5, 4), 1), ((40, 30), 0.5), ((900, 1500), 1e-5), ((1, 1), 1)])
def test_run_length_codes_are_those_of_pycocotools(shape, share):
    chance = np.random.default_rng(1)
    mask = np.where(chance.random(shape) < share, chance.integers(0, 4, shape), -1)
    wanted = [
        coco_masks.encode(np.asfortranarray(mask == each))["counts"] for each in np.unique(mask[mask >= 0])
    ]
    assert run_length_codes(mask, -1) == [code.decode() for code in wanted] != []
