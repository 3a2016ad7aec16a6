"""A bake as USD: a PointInstancer for each instance set, whose prototypes are its poses in a few colors."""

import contextlib
import hashlib
import itertools
from pathlib import Path
from typing import Any, Literal

import numpy as np

from teem.errors import TeemError
from teem.export.between import links
from teem.export.folders import whole_folder
from teem.export.gltf import HIDDEN_SIZE
from teem.export.info import BakeInfo
from teem.export.instance_sets import (
    Recording,
    columns_of,
    instance_sets_of,
    keyframes,
    nearest_colors,
    suitable_detail,
)
from teem.export.props import Prop, Props, tracks_of
from teem.export.skins import has_holes, linear, most_colors, png, roughness, skin_of
from teem.export.solids import NEVER, SolidTrack
from teem.export.tracks import FORMAT_VERSION, Frames, Tracks, counterparts, some_rows
from teem.files import whole_output
from teem.habitat.shapes.surface import Surface

try:
    from pxr import Gf, Sdf, Tf, Usd, UsdGeom, UsdShade, Vt
except ImportError:
    raise TeemError("USD needs a library that isn't installed; run `pip install usd-core`") from None

_MOST_TRIANGLES = 100_000_000  # Renderers instance them.
_MOST_COLORS = 8
_POSES = 16  # of each clip
_ROWS_BETWEEN_SAVES = 500_000  # A binary layer forgets the values that it has saved.
_HABITAT_ROUGHNESS = 0.9
_JUMP_FRAMES = 0.02
_TYPES = Sdf.ValueTypeNames


def write_usd(path: Path, info: BakeInfo, frames: Frames) -> None:
    with whole_output(path) as draft, contextlib.ExitStack() as stack:
        recordings = [Recording(instances, path.parent, stack) for instances in instance_sets_of(info)]
        props = Props(info)
        binary = draft.with_suffix(".part.usdc")
        textures = _Textures(path, stack)
        key_count = 0
        for frame in keyframes(info, props.watch(frames)):
            key_count += 1
            for recording in recordings:
                recording.add(frame.groups)
        try:
            _compose(
                binary,
                info,
                key_count,
                [recording for recording in recordings if len(recording.ids)],
                props.all(),
                textures,
            )
            if path.suffix.lower() != ".usda":
                binary.replace(draft)
            elif not Sdf.Layer.OpenAsAnonymous(str(binary)).Export(str(draft)):
                raise OSError("the text could not be saved")
        except Tf.ErrorException as error:
            raise OSError(error.args[0].commentary) from error


class _Textures:
    """USD holds no pictures, so they go in a folder beside it."""

    def __init__(self, path: Path, stack: contextlib.ExitStack) -> None:
        self._path, self._stack = path.with_name(f"{path.name}.textures"), stack
        self._draft: Path | None = None

    def add(self, pixels: np.ndarray) -> str:
        self._draft = self._draft or self._stack.enter_context(whole_folder(self._path))
        file = self._draft / f"{hashlib.sha256(pixels.tobytes()).hexdigest()[:16]}.png"
        if not file.exists():
            file.write_bytes(png(pixels))
        return f"./{self._path.name}/{file.name}"


def _compose(
    path: Path,
    info: BakeInfo,
    key_count: int,
    recordings: list[Recording],
    props: list[Prop],
    textures: _Textures,
) -> None:
    stage = Usd.Stage.CreateNew(str(path))
    UsdGeom.SetStageUpAxis(stage, UsdGeom.Tokens.z)
    UsdGeom.SetStageMetersPerUnit(stage, 1)
    stage.SetFramesPerSecond(info.fps)
    stage.SetTimeCodesPerSecond(info.fps)
    stage.SetStartTimeCode(0)
    stage.SetEndTimeCode(key_count - 1)
    about = {"version": FORMAT_VERSION, "loop": info.loop, "origin": Gf.Vec3d(*info.origin)}
    stage.GetRootLayer().customLayerData = {"teem": about}
    root = UsdGeom.Xform.Define(stage, "/flock").GetPrim()
    stage.SetDefaultPrim(root)
    levels = suitable_detail([recording.instances for recording in recordings], info, _MOST_TRIANGLES)
    for recording, level in zip(recordings, levels, strict=True):
        instancer = UsdGeom.PointInstancer.Define(stage, _free_path(root, recording.instances.name))
        instancer.GetPrim().SetCustomDataByKey("teem:group", recording.instances.group.name)
        palette = recording.palette(min(most_colors(recording.instances.table), _MOST_COLORS))
        looks = _animate(instancer, recording, palette, info)
        _define_prototypes(instancer, recording, level, palette, looks, textures)
    if props:
        _define_habitat(
            UsdGeom.Xform.Define(stage, _free_path(root, "habitat")).GetPrim(), props, info, textures
        )
    _save(stage)


def _save(stage: Any) -> None:
    if not stage.GetRootLayer().Save():
        raise OSError("the layer could not be saved")


def _free_path(parent: Any, text: str) -> Any:
    name = Tf.MakeValidIdentifier(text)
    names = itertools.chain([name], (f"{name}_{number}" for number in itertools.count(2)))
    return parent.GetPath().AppendChild(next(each for each in names if not parent.GetChild(each)))


def _animate(instancer: Any, recording: Recording, palette: np.ndarray, info: BakeInfo) -> list[int]:
    """Key the instancer, and return the codes of the looks that were used, in the prototypes' order."""
    looks, unsaved, radius = dict[int, int](), 0, recording.instances.table.radius
    frames = map(columns_of, recording.tape)
    for time, (tracks, following) in enumerate(itertools.pairwise(itertools.chain(frames, [None]))):
        assert tracks is not None
        codes, places = np.unique(_look_codes(recording, tracks, palette), return_inverse=True)
        numbers = np.array([looks.setdefault(code, len(looks)) for code in codes.tolist()], np.int32)
        positions = (tracks["position"] - info.origin).astype(np.float32)
        velocities, spins = _motion(tracks, following or tracks, info)
        reach = radius * tracks["size"].max(initial=0)
        reach += np.abs(velocities).max(initial=0) / info.fps
        corners = (
            [positions.min(axis=0) - reach, positions.max(axis=0) + reach]
            if len(positions)
            else np.zeros((2, 3))
        )
        samples = {
            instancer.CreateIdsAttr(): Vt.Int64Array.FromNumpy(np.ascontiguousarray(tracks["id"])),
            instancer.CreateProtoIndicesAttr(): Vt.IntArray.FromNumpy(numbers[places]),
            instancer.CreatePositionsAttr(): _vectors(positions),
            instancer.CreateOrientationsAttr(): Vt.QuathArray.FromNumpy(
                tracks["orientation"].astype(np.float16)
            ),
            instancer.CreateScalesAttr(): _vectors(tracks["size"][:, None].repeat(3, axis=1)),
            instancer.CreateVelocitiesAttr(): _vectors(velocities),
            instancer.CreateAngularVelocitiesAttr(): _vectors(spins),
            instancer.CreateExtentAttr(): _vectors(corners),
        }
        for attribute, value in samples.items():
            attribute.Set(value, time)
        if (unsaved := unsaved + len(positions)) > _ROWS_BETWEEN_SAVES:
            _save(instancer.GetPrim().GetStage())
            unsaved = 0
    return list(looks)


def _motion(tracks: Tracks, following: Tracks, info: BakeInfo) -> tuple[np.ndarray, np.ndarray]:
    """Velocities in m/s and °/s up to the next frame. With these USD mixes no rows of different animals."""
    rows, stays = counterparts(tracks["id"], following["id"])
    after = some_rows(following, rows) if stays.any() else tracks
    rate = info.fps * (stays & links(tracks, after, info).travels)[:, None]
    old, new = tracks["orientation"], after["orientation"]
    # The turn from one to the other, about the world's axes.
    axis = old[:, 3:] * new[:, :3] - new[:, 3:] * old[:, :3] - np.cross(new[:, :3], old[:, :3])
    sine = np.linalg.norm(axis, axis=1, keepdims=True)
    degrees = np.degrees(2 * np.arctan2(sine, np.einsum("ij,ij->i", old, new)[:, None]))
    return (after["position"] - tracks["position"]) * rate, axis / np.maximum(sine, 1e-12) * degrees * rate


def _look_shape(recording: Recording, palette: np.ndarray) -> tuple[int, ...]:
    """A look is a clip, another that is half mixed in or else the same, a pose and a color."""
    return len(recording.instances.clips), len(recording.instances.clips), _POSES, len(palette)


def _look_codes(recording: Recording, tracks: Tracks, palette: np.ndarray) -> np.ndarray:
    clip, other = tracks["clip"], np.where(tracks["blend"] > 0.25, tracks["blend_clip"], tracks["clip"])
    pose = np.rint(tracks["phase"] * (_POSES - recording.instances.plays_once[clip])).astype(int) % _POSES
    look = np.minimum(clip, other), np.maximum(clip, other), pose, nearest_colors(tracks["color"], palette)
    return np.ravel_multi_index(look, _look_shape(recording, palette))


def _define_prototypes(
    instancer: Any,
    recording: Recording,
    level: int,
    palette: np.ndarray,
    looks: list[int],
    textures: _Textures,
) -> None:
    instances, stage, home = recording.instances, instancer.GetPrim().GetStage(), instancer.GetPath()
    table, skin = instances.table, skin_of(instances, level)
    triangles = np.vstack([skin.two_sided, skin.one_sided, skin.glowing])
    materials = [
        _material(
            stage,
            home.AppendPath(f"materials/color_{shade}"),
            textures.add(table.coat.colored(color)) if table.coat else None,
            roughness(table),
            opacity="texture" if has_holes(table) else "tint",
            cutoff=0.5 if has_holes(table) else None,
        )
        for shade, color in enumerate(palette)
    ]
    lights = [
        _light(stage, home.AppendPath(f"materials/light_{shade}"), skin.emission(color))
        for shade, color in enumerate(palette)
        if len(skin.glowing)
    ]
    UsdGeom.Scope.Define(stage, home.AppendChild("materials"))
    UsdGeom.Scope.Define(stage, home.AppendChild("prototypes"))
    paths = []
    # A binary layer stores equal arrays once, so each prototype can be whole in itself.
    for clip, other, pose, shade in zip(
        *np.unravel_index(looks, _look_shape(recording, palette)), strict=True
    ):
        phase = min(pose / (_POSES - instances.plays_once[clip]), 1)
        moment = {"clip": clip, "blend_clip": other, "blend": np.float32(0.5), "phase": np.float32(phase)}
        tracks = {name: np.array([value]) for name, value in moment.items()}
        positions, normals = (instances.posed(each, tracks)[0] for each in (skin.positions, skin.normals))
        normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-6)
        name = "_".join(dict.fromkeys(table.clip_names[instances.clips[each]] for each in (clip, other)))
        paths.append(home.AppendPath(f"prototypes/{Tf.MakeValidIdentifier(name)}_{pose}_color_{shade}"))
        uvs = skin.uvs if table.coat else None
        mesh = _mesh(stage, paths[-1], positions, normals, triangles, uvs, skin.colored(palette[shade]))
        (binding := UsdShade.MaterialBindingAPI.Apply(mesh.GetPrim())).Bind(materials[shade])
        if lights:
            # Blender gives faces that are in no subset the first subset's material, and not the mesh's.
            first = len(triangles) - len(skin.glowing)
            parts = ("light", range(first, len(triangles)), lights), ("plain", range(first), materials)
            for part, faces, shades in parts:
                subset = binding.CreateMaterialBindSubset(part, Vt.IntArray(list(faces)))
                UsdShade.MaterialBindingAPI.Apply(subset.GetPrim()).Bind(shades[shade])
    instancer.CreatePrototypesRel().SetTargets(paths)


def _define_habitat(parent: Any, props: list[Prop], info: BakeInfo, textures: _Textures) -> None:
    stage = parent.GetStage()
    solids = {track.serial: _define_solid(parent, track, info) for track in tracks_of(props)}
    for number, (name, surface, placings, track) in enumerate(props):
        home = (solids[track.serial] if track else parent).GetPath().AppendChild(f"{name}_{number}")
        placings = placings.copy()
        placings[:, :3, 3] -= 0 if track else info.origin
        if len(placings) == 1:
            UsdGeom.Xform.Define(stage, home).AddTransformOp().Set(Gf.Matrix4d(placings[0].T.tolist()))
        else:
            _scatter(UsdGeom.PointInstancer.Define(stage, home), placings)
        tint = linear(np.array(surface.color))
        colors = tint[None, :3] * (1 if surface.colors is None else linear(surface.colors[:, :3]))
        mesh = _mesh(stage, home.AppendChild("mesh"), *surface[:2], surface.faces, surface.uvs, colors)
        alphas = _alphas(surface)
        if alphas.min() < 1:
            opacities = mesh.CreateDisplayOpacityPrimvar("vertex" if len(alphas) > 1 else "constant")
            opacities.Set(Vt.FloatArray.FromNumpy(alphas))
        has_alpha = (
            surface.alpha_mode != "opaque" and surface.texture is not None and surface.texture.shape[2] == 4
        )
        material = _material(
            stage,
            home.AppendPath("mesh/material"),
            None if surface.texture is None else textures.add(surface.texture),
            _HABITAT_ROUGHNESS,
            # A preview surface can't multiply two maps, so the corners then give only their mean.
            opacity="texture" if has_alpha else "corners" if len(alphas) > 1 else "tint",
            cutoff=surface.alpha_cutoff if surface.alpha_mode == "mask" else None,
            tint=(*tint[:3].tolist(), float(alphas.mean())),
            wrap=surface.wrap,
        )
        UsdShade.MaterialBindingAPI.Apply(mesh.GetPrim()).Bind(material)


def _alphas(surface: Surface) -> np.ndarray:
    """The material's times each corner's, or just one if all are alike."""
    if surface.alpha_mode == "opaque":
        return np.ones(1, np.float32)
    own = np.ones(1) if surface.colors is None or surface.colors.shape[1] < 4 else surface.colors[:, 3]
    alphas = np.asarray(surface.color[3] * own, np.float32)
    return alphas if np.ptp(alphas) else alphas[:1]


def _define_solid(parent: Any, track: SolidTrack, info: BakeInfo) -> Any:
    solid = UsdGeom.Xform.Define(parent.GetStage(), _free_path(parent, f"solid_{track.serial}"))
    solid.GetPrim().SetCustomDataByKey("teem:name", track.name)
    place, turn = solid.AddTranslateOp(), solid.AddOrientOp()
    keys = track.frames.tolist(), (track.positions - info.origin).tolist(), track.orientations.tolist()
    for frame, position, (*axis, w) in zip(*keys, strict=True):
        place.Set(Gf.Vec3d(*position), frame)
        turn.Set(Gf.Quatf(w, *axis), frame)
    if track.comes_or_goes:
        # Blender heeds no visibility that changes, so it also shrinks away.
        shown = {0: False, int(track.frames[0]): True, track.stop: False}
        visibility, size = solid.CreateVisibilityAttr(), solid.AddScaleOp()
        for frame in shown.keys() - {NEVER}:
            visibility.Set("inherited" if shown[frame] else "invisible", frame)
            for time, is_shown in [(frame - _JUMP_FRAMES, not shown[frame])] * (frame > 0) + [
                (frame, shown[frame])
            ]:
                size.Set(Gf.Vec3f(1 if is_shown else HIDDEN_SIZE), time)
    return solid.GetPrim()


def _scatter(instancer: Any, placings: np.ndarray) -> None:
    """Place the copies of a plant, which are only turned about Z and scaled."""
    halves = np.arctan2(placings[:, 1, 0], placings[:, 0, 0]) / 2
    turns = np.column_stack([0 * halves, 0 * halves, np.sin(halves), np.cos(halves)])
    instancer.CreatePrototypesRel().SetTargets([instancer.GetPath().AppendChild("mesh")])
    instancer.CreateProtoIndicesAttr(Vt.IntArray(len(placings), 0))
    instancer.CreatePositionsAttr(_vectors(placings[:, :3, 3]))
    instancer.CreateOrientationsAttr(Vt.QuathArray.FromNumpy(turns.astype(np.float16)))
    instancer.CreateScalesAttr(_vectors(placings[:, 2, 2, None].repeat(3, axis=1)))


def _vectors(rows: Any) -> Any:
    return Vt.Vec3fArray.FromNumpy(np.ascontiguousarray(rows, np.float32))


def _mesh(
    stage: Any,
    path: Any,
    positions: np.ndarray,
    normals: np.ndarray,
    triangles: np.ndarray,
    uvs: np.ndarray | None,
    colors: np.ndarray,
) -> Any:
    mesh = UsdGeom.Mesh.Define(stage, path)
    mesh.CreateSubdivisionSchemeAttr(UsdGeom.Tokens.none)
    mesh.CreateDoubleSidedAttr(True)
    mesh.CreatePointsAttr(_vectors(positions))
    mesh.CreateExtentAttr(_vectors([positions.min(axis=0), positions.max(axis=0)]))
    mesh.CreateNormalsAttr(_vectors(normals))
    mesh.CreateFaceVertexCountsAttr(Vt.IntArray.FromNumpy(np.full(len(triangles), 3, np.int32)))
    mesh.CreateFaceVertexIndicesAttr(Vt.IntArray.FromNumpy(triangles.astype(np.int32).ravel()))
    mesh.CreateDisplayColorPrimvar("vertex" if len(colors) > 1 else "constant").Set(_vectors(colors))
    if uvs is not None:
        from_bottom = np.ascontiguousarray(uvs * (1, -1) + (0, 1), np.float32)
        places = UsdGeom.PrimvarsAPI(mesh).CreatePrimvar("st", _TYPES.TexCoord2fArray, "vertex")
        places.Set(Vt.Vec2fArray.FromNumpy(from_bottom))
    return mesh


def _light(stage: Any, path: Any, color: np.ndarray) -> Any:
    """A material that shows its color whatever the scene's light."""
    material = UsdShade.Material.Define(stage, path)
    surface = UsdShade.Shader.Define(stage, path.AppendChild("surface"))
    surface.CreateIdAttr("UsdPreviewSurface")
    surface.CreateInput("diffuseColor", _TYPES.Color3f).Set(Gf.Vec3f(0))
    surface.CreateInput("emissiveColor", _TYPES.Color3f).Set(Gf.Vec3f(*color.tolist()))
    material.CreateSurfaceOutput().ConnectToSource(surface.CreateOutput("surface", _TYPES.Token))
    return material


def _material(
    stage: Any,
    path: Any,
    texture: str | None,
    rough: float,
    *,
    opacity: Literal["tint", "texture", "corners"],
    cutoff: float | None,
    tint: tuple[float, ...] = (1.0, 1.0, 1.0, 1.0),
    wrap: tuple[str, str] = ("clamp", "clamp"),
) -> Any:
    """A material that shows its texture times the tint, or else the mesh's own colors."""

    def shader(name: str, kind: str, **inputs: tuple[Any, Any]) -> Any:
        node = UsdShade.Shader.Define(stage, path.AppendChild(name))
        node.CreateIdAttr(kind)
        for key, (value_type, value) in inputs.items():
            slot = node.CreateInput(key, value_type)
            (slot.ConnectToSource if isinstance(value, UsdShade.Output) else slot.Set)(value)
        return node

    material, alpha = UsdShade.Material.Define(stage, path), tint[3]
    if texture:
        places = shader("places", "UsdPrimvarReader_float2", varname=(_TYPES.String, "st"))
        picture = shader(
            "picture",
            "UsdUVTexture",
            file=(_TYPES.Asset, texture),
            sourceColorSpace=(_TYPES.Token, "sRGB"),
            st=(_TYPES.Float2, places.CreateOutput("result", _TYPES.Float2)),
            scale=(_TYPES.Float4, tint),
            wrapS=(_TYPES.Token, wrap[0]),
            wrapT=(_TYPES.Token, wrap[1]),
        )
        color = picture.CreateOutput("rgb", _TYPES.Float3)
        alpha = picture.CreateOutput("a", _TYPES.Float) if opacity == "texture" else alpha
    else:
        paint = shader("paint", "UsdPrimvarReader_float3", varname=(_TYPES.String, "displayColor"))
        color = paint.CreateOutput("result", _TYPES.Float3)
    if opacity == "corners":
        veil = shader("opacity", "UsdPrimvarReader_float", varname=(_TYPES.String, "displayOpacity"))
        alpha = veil.CreateOutput("result", _TYPES.Float)
    surface = shader(
        "surface",
        "UsdPreviewSurface",
        diffuseColor=(_TYPES.Color3f, color),
        roughness=(_TYPES.Float, rough),
        opacity=(_TYPES.Float, alpha),
        opacityThreshold=(_TYPES.Float, cutoff or 0.0),
    )
    material.CreateSurfaceOutput().ConnectToSource(surface.CreateOutput("surface", _TYPES.Token))
    return material
