"""The playground, as a visitor uses it."""

import base64
import contextlib
import json
import re
import struct
import tomllib

import numpy as np
import pytest
import trimesh
from support import browsers
from support.web_projects import script

import teem
from teem.species.presets import built_in

SMALL = {"viewport": {"width": 1000, "height": 420}}
MARKUP = "</script><img src=x onerror=alert(1)>'\"\\"


@contextlib.contextmanager
def playground(browser, address, **options):
    with browsers.visit(browser, address, **SMALL | options) as page:
        browsers.settle(page)
        yield page
        assert page.faults == []


@pytest.fixture
def pond(browser, site):
    with playground(browser, f"{site}#pond") as page:
        yield page


def world(page, expression):
    return page.evaluate(f"(({{ world, camera }}) => {expression})(liveAnimals())")


def counts(page):
    return dict(world(page, "world.groups.map((group) => [group.name, group.count])"))


def message(page):
    return page.inner_text("#message-text") if page.is_visible("#message") else ""


def add(page, species, count):
    page.select_option("#species", species)
    page.fill("#count", str(count))
    page.press("#count", "Enter")
    browsers.settle(page)


def slider(page, group, table, key):
    fold = page.locator(".group").filter(
        has=page.locator("> summary", has_text=re.compile(f"^{group}\\d", re.I))
    )
    own = fold.locator(f"[data-path='{table}.{key}']")
    if fold.get_attribute("open") is None:
        fold.locator("> summary").click()
    own.evaluate("(own) => (own.closest('details').open = true)")
    return own


def copied(page, what):
    page.click(f"#copy-{what}")
    text = page.input_value("#copy-text")
    page.keyboard.press("Escape")
    return text


def link(plan, scene="pond"):
    return f"#{scene}/" + base64.urlsafe_b64encode(json.dumps(plan).encode()).decode().rstrip("=")


def test_every_built_in_scene_plays(browser, site):
    with playground(browser, site, viewport={"width": 320, "height": 240}) as page:
        assert sorted(page.locator("#scenes button:visible").all_text_contents()) == sorted(built_in("scene"))
        for name in built_in("scene"):
            page.locator(f"#scenes [value={name}]").dispatch_event("click")
            browsers.settle(page, 1)
            assert counts(page) == {key: len(each) for key, each in teem.load(name).groups.items()}, name
            assert world(page, "world.tick") and not message(page)
            assert page.evaluate("liveAnimals().troupes.some((each) => each.children.at(-1))")


def test_changes_come_back_from_a_link_a_scene_file_and_code(pond, browser, site, page, project, tmp_path):
    add(pond, "sardine", 30)
    weight = slider(pond, "fry", "behaviors.alignment", "weight")
    about = teem.Species.load("koi").behaviors["alignment"].__class__.model_fields["weight"].description
    assert pond.inner_text(f"#{weight.get_attribute('aria-describedby')}") == about
    weight.fill("1.5")
    slider(pond, "sardine", "swim", "speed").press("ArrowRight")
    pond.locator(".group", has_text="koi").locator("> summary").click()
    pond.locator(".group", has_text="koi").get_by_text("Remove").click()
    settings = '[world.group("fry").get("behaviors.alignment"), world.group("sardine").get("swim.speed")]'
    expected = {"fry": 45, "sardine": 30}, world(pond, settings)
    assert counts(pond) == expected[0] and expected[1][0] == 1.5
    assert expected[1][1] > teem.Species.load("sardine").swim.speed

    with playground(browser, copied(pond, "link")) as other:
        assert (counts(other), world(other, settings)) == expected

    (tmp_path / "scene.toml").write_text(copied(pond, "scene"), encoding="utf-8")
    groups = teem.load(tmp_path / "scene.toml").groups
    found = [groups["fry"].species.behaviors["alignment"].weight, groups["sardine"].species.swim.speed]
    assert ({name: len(each) for name, each in groups.items()}, found) == expected

    teem.load("pond").pack(project / "pond.teempack", detail=3)
    head = 'import { stage } from "./helpers.js"; const { scene, camera, renderer } = await stage();'
    (project / "copied.js").write_text(f"{head}\n{copied(pond, 'code')}\nexport {{ animals }};")
    script(page, 'await import("./copied.js");')
    assert (counts(page), world(page, settings)) == expected

    for scene in ("vicsek", "pond"):
        pond.click(f"#scenes [value={scene}]")
        browsers.settle(pond)
    assert counts(pond) == expected[0], "looking at another scene loses nothing"
    browsers.frames(pond, 1, 1)
    pond.reload()
    browsers.settle(pond)
    assert counts(pond) == expected[0], "nor does a reload"


def test_every_slider_of_every_species_goes_to_both_its_ends(browser, site):
    with playground(browser, f"{site}#couzin") as page:
        page.evaluate("liveAnimals().world.setSea(-20)")
        page.evaluate("void liveAnimals().world.addBox([30, 1, 30], { at: [0, -15, 0] })")
        for name in built_in("species"):
            page.select_option("#species", name)
            page.fill("#count", "2")
            page.press("#count", "Enter")
            browsers.until(page, "document.getElementById('loading').hidden")
            assert not message(page) or name == "helicopter", name
        browsers.frames(page)
        for fold in page.locator(".group").all():
            fold.evaluate("(own) => (own.open = true)")
            fold.locator(".setting").first.wait_for(state="attached")
        stuck = page.evaluate(
            """[...document.querySelectorAll("[type=range]")].filter((own) => {
              const reaches = (end) => {
                own.value = end;
                const wanted = own.valueAsNumber;
                own.dispatchEvent(new Event("input"));
                const isThere = Math.abs(own.valueAsNumber - wanted) <= own.step;
                return isThere && document.getElementById("message").hidden;
              };
              const first = own.value;
              return ![own.min, own.max, first].every(reaches);
            }).map((own) => own.dataset.path)"""
        )
        assert page.locator("[type=range]").count() > 600 and stuck == []


def test_what_cannot_be_is_explained(pond):
    before = counts(pond)
    add(pond, "helicopter", 1)
    assert "can't be added" in message(pond) and counts(pond) == before
    exact = slider(pond, "fry", "swim", "speed").locator("..").locator("[type=number]")
    first = exact.input_value()
    exact.fill("-3")
    exact.press("Enter")
    assert "should be a number from" in message(pond) and exact.input_value() == first


def test_a_dropped_level_gets_birds_on_its_perches(pond, samples, tmp_path):
    data = (samples / "level" / "Houses_SecondAge_1_Level3.glb").read_bytes()
    pond.evaluate(
        """([name, text]) => {
          const dataTransfer = new DataTransfer();
          dataTransfer.items.add(new File([Uint8Array.from(atob(text), (each) => each.charCodeAt(0))], name));
          document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true,
              cancelable: true }));
        }""",
        [f"{MARKUP}.glb", base64.b64encode(data).decode()],
    )
    browsers.settle(pond, 30)
    sitting = """world.groups.map((own) => own.poses().states.filter((each) =>
        own.stateNames[each] === "rest").length)"""
    assert min(world(pond, sitting)) >= 3 and world(pond, "world.perches().length") > 300
    assert MARKUP in pond.inner_text("#about") and pond.locator("img").count() == 0
    assert "</script" not in copied(pond, "code")
    text = copied(pond, "scene")
    assert tomllib.loads(text)["mesh"][0]["file"] == f"{MARKUP}.glb"
    (tmp_path / "scene.toml").write_text(re.sub(r"(?m)^file = .*", 'file = "level.glb"', text))
    (tmp_path / "level.glb").write_bytes(data)
    own = teem.load(tmp_path / "scene.toml")
    assert len(own.habitat.perches) == pytest.approx(world(pond, "world.perches().length / 3"), rel=0.1)
    pond.click("#copy-link")
    assert "can't hold your level" in message(pond)


def glb(document, data=b""):
    text = json.dumps({"asset": {"version": "2.0"}} | document).encode()
    chunks = struct.pack("<I4s", len(text) + -len(text) % 4, b"JSON") + text + b" " * (-len(text) % 4) + data
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def test_a_bad_file_gets_a_message_and_loses_nothing(pond, site):
    box = trimesh.creation.box((20, 5, 20)).export(file_type="glb")
    size = struct.unpack_from("<I", box, 12)[0]
    document = json.loads(box[20 : 20 + size])
    outside = document | {"buffers": [document["buffers"][0] | {"uri": f"{site}elsewhere.bin"}]}
    files = {
        "not a GLB": b"v 0 0 0",
        "not a GLB, so": b"",
        "damaged": box[:-90],
        "no meshes": glb({"scenes": [{}]}),
        "needs other files": glb(outside),
    }
    before = world(pond, "world.stateHash()")
    for wanted, data in files.items():
        pond.set_input_files("#file", {"name": "my level.glb", "mimeType": "text/plain", "buffer": data})
        browsers.until(pond, "document.getElementById('loading').hidden")
        assert re.match(f"“my level.glb” can't be opened: .*{wanted}", message(pond))
    assert world(pond, "world.stateHash()") == before and not any("elsewhere" in each for each in pond.files)


def test_a_bad_link_gets_a_message_and_loses_nothing(pond, browser, site):
    group = {"name": "a", "species": "koi", "count": 3}
    links = {
        "no scene called": "#nowhere",
        "cut short": link({"added": [group]})[:-9],
        "doesn't have": link({"added": [group | {"count": 1e9}]}),
        "playground doesn't": link({"changes": [["fry", "__proto__.x", 1]]}),
        "something that": link({"view": "far"}),
        "no group called": link({"removed": [MARKUP]}),
        "should be a number from": link({"changes": [["fry", "scale", -1]]}),
    }
    before = world(pond, "world.stateHash()")
    for wanted, own in links.items():
        pond.evaluate(
            "(own) => new Promise((done) => ((onhashchange = () => done()), (location.hash = own)))", own
        )
        browsers.until(pond, "document.getElementById('loading').hidden")
        assert re.match(f"That link can't be opened: .*{wanted}", message(pond))
    assert world(pond, "world.stateHash()") == before and pond.locator("img").count() == 0
    with playground(browser, f"{site}#pond/broken", viewport={"width": 320, "height": 240}) as page:
        assert "cut short" in message(page) and counts(page) == {"starling": 5000}
    with playground(browser, site + link({"added": [group | {"name": MARKUP}]})) as page:
        assert MARKUP in page.inner_text("#groups") and page.locator("img").count() == 0
        assert tomllib.loads(copied(page, "scene"))["group"][-1]["name"] == MARKUP
        assert "</script" not in copied(page, "code")


def test_loading_shows_progress_and_a_failure_keeps_the_scene(pond):
    held = []
    pond.route("**/reef/world.bin", lambda route: held.append(route))
    pond.click("#scenes [value=reef]")
    browsers.until(pond, "document.getElementById('progress').value > 0")
    assert "Loading reef" in pond.inner_text("#loading")
    held[0].fulfill(status=503)
    browsers.settle(pond)
    assert "503" in message(pond) and list(counts(pond)) == ["fry", "koi"]
    pond.faults.clear()


def eye(page):
    browsers.frames(page, 1, 0.25)
    return np.array(world(page, "camera.position.toArray()"))


def test_the_keyboard_is_enough(pond):
    pond.keyboard.press("Tab")
    first = eye(pond)
    pond.keyboard.press("ArrowRight")
    turned = eye(pond)
    pond.keyboard.press("+")
    assert turned[0] > first[0] + 0.2 and eye(pond)[1] < 0.9 * first[1]
    pond.keyboard.press("f")
    assert [eye(pond) for _ in range(6)][-1][1] < 4 and pond.get_attribute(
        "#follow", "aria-pressed"
    ) == "true"
    pond.keyboard.press("Escape")
    pond.keyboard.press("Space")
    assert eye(pond)[1] and "flushed" in world(pond, "world.events.map((each) => each.kind)")
    pond.keyboard.press("p")
    assert world(pond, "world.tick") == (eye(pond), world(pond, "world.tick"))[1]
    unnamed = """[...document.querySelectorAll("button, select, input, canvas")].filter((own) =>
        own.checkVisibility() &&
            (own.tabIndex < 0 || !(own.textContent || own.ariaLabel || own.labels?.length)))"""
    assert pond.evaluate(f"{unnamed}.length") == 0


def test_the_mouse_frightens_them_and_drags_the_view(pond):
    def pixels():
        place = "liveAnimals().getAnimal(id).position.project(camera).toArray()"
        x, y, _ = np.transpose(world(pond, f"liveAnimals().getIds().map((id) => {place})"))
        return np.column_stack([500 * (1 + x), 210 * (1 - y)])

    def near(spot):
        return (np.linalg.norm(pixels() - spot, axis=1) < 30).sum()

    spot = max(pixels(), key=near)
    crowd = near(spot)
    pond.mouse.move(*spot + 2), browsers.frames(pond, 1, 0.02)
    pond.mouse.move(*spot), browsers.frames(pond, 40, 0.1)
    later = [(browsers.frames(pond, 4, 0.1), near(spot))[1] for _ in range(5)]
    assert crowd > 5 and max(later) == 0
    first = eye(pond)
    pond.mouse.down(), pond.mouse.move(spot[0] - 150, spot[1]), pond.mouse.up()
    assert eye(pond)[0] > first[0] + 0.3


def test_a_phone_has_it_all_within_its_screen_and_a_tap_startles(browser, site):
    with playground(browser, f"{site}#sunbleak", **browsers.PHONE) as page:
        page.touchscreen.tap(195, 330)
        browsers.frames(page, 1, 0.05)
        assert "flushed" in world(page, "world.events.map((each) => each.kind)")
        page.tap("#tune")
        boxes = [page.locator(each).bounding_box() for each in ("#panel", "#tools", "#scenes")]
        edges = [edge for box in boxes for edge in (box["y"], box["y"] + box["height"])]
        assert edges == sorted(edges) and edges[0] > 250 and edges[-1] <= 780
        assert all(box["x"] >= 0 and box["x"] + box["width"] <= 390 for box in boxes)
        assert min(each.bounding_box()["height"] for each in page.locator("button:visible").all()) >= 44


def test_it_waits_for_play_if_the_visitor_wants_less_motion(browser, site):
    with playground(browser, f"{site}#pond", reduced_motion="reduce") as page:
        tick = world(page, "world.tick")
        assert (eye(page), world(page, "world.tick"))[1] == tick
        page.get_by_role("button", name="Play").click()
        assert (eye(page), world(page, "world.tick"))[1] > tick
