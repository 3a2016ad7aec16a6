@tool
extends Node3D
## Plays the teem bake in this script's folder. A new bake replaces this file, so extend it instead of editing
## it.

## An event has a time, kind, group, id, count and position, such as "flushed" for a flock that takes off.
signal happened(event: Dictionary)
## A bake that doesn't repeat has reached its end.
signal finished

const Troupe = preload("troupe.gd")
const FORMAT_VERSION := 3
const FRAME_TOLERANCE := 1e-4

@export var playing := true
@export var play_in_editor := false
@export var speed := 1.0
## Whether to start over at the end. A bake that was made as a loop always does, with no seam.
@export var repeat := true
## Seconds from the first frame.
@export var time := 0.0:
	set(value):
		time = value
		if is_node_ready():
			_show()
## The bodies' level of detail.
@export_enum("As baked:-1", "Finest:0", "Fine:1", "Coarse:2", "Coarsest:3") var detail := -1:
	set(value):
		detail = value
		for troupe in troupes:
			troupe.set_detail(detail)
@export var cast_shadows := true:
	set(value):
		cast_shadows = value
		for troupe in troupes:
			troupe.cast_shadow = int(cast_shadows) as GeometryInstance3D.ShadowCastingSetting

## In seconds.
var duration := 0.0
## A MultiMeshInstance3D for each body of each group.
var troupes: Array[Troupe] = []

var _bake := {"fps": 1.0, "frames": 1, "loop": false}
var _events := []
var _solids := []


func _ready() -> void:
	var folder := (Troupe as Script).resource_path.get_base_dir()
	var bake: Variant = Troupe.read_json(folder.path_join("flock.json"))
	if not bake is Dictionary or int(bake.get("version", 0)) != FORMAT_VERSION:
		push_error("%s: flock.json is missing, or is for another player. Bake it again." % folder)
		return
	_bake = bake
	_events = Troupe.read_json(folder.path_join("events.json"))
	duration = _bake.frames / _bake.fps
	for facts: Dictionary in _bake.troupes:
		troupes.append(Troupe.new(folder, facts))
		add_child(troupes.back(), false, INTERNAL_MODE_BACK)
	if _bake.habitat:
		var habitat: Node = load(folder.path_join(_bake.habitat)).instantiate()
		add_child(habitat, false, INTERNAL_MODE_BACK)
		for solid: Dictionary in _bake.solids:
			_solids.append([habitat.find_child(solid.node), solid])
	detail = detail
	cast_shadows = cast_shadows
	_show()


func _process(delta: float) -> void:
	if playing and (play_in_editor or not Engine.is_editor_hint()):
		advance(delta * speed)


## Moves on by so many seconds, and tells of the events on the way.
func advance(seconds: float) -> void:
	if duration == 0.0:
		return
	var until := time + seconds
	_tell(time, until)
	if repeat or _bake.loop:
		if until >= duration:
			_tell(0.0, fposmod(until, duration))
		time = fposmod(until, duration)
		return
	time = clampf(until, 0.0, duration)
	if until >= duration:
		playing = false
		finished.emit()


## The ids of the animals that are there now, of one group or of all.
func get_ids(group := "") -> Array[int]:
	var ids: Array[int] = []
	for troupe in troupes:
		if group in ["", troupe.facts.group]:
			ids.append_array(troupe.get_ids())
	return ids


## An animal's Transform3D in this node's space, or null if it isn't there now. It faces +Z.
func get_animal(id: int) -> Variant:
	for troupe in troupes:
		var found: Variant = troupe.get_animal(id)
		if found != null:
			return found
	return null


func _show() -> void:
	var moment: float = time * _bake.fps + FRAME_TOLERANCE
	# A loop's frames end with its first one again.
	var last := int(_bake.frames) - (0 if _bake.loop else 1)
	moment = fposmod(moment, last) if _bake.loop else clampf(moment, 0.0, last)
	for troupe in troupes:
		troupe.show_between(
			int(moment), mini(int(moment) + 1, last), maxf(fmod(moment, 1.0) - FRAME_TOLERANCE, 0.0)
		)
	for pair: Array in _solids:
		_place_solid(pair[0], pair[1], moment)


## A solid appears at its first key, moves straight from each key to the next, and holds the last.
func _place_solid(node: Node3D, solid: Dictionary, moment: float) -> void:
	var frames: Array = solid.frames
	node.visible = frames[0] <= moment and moment < solid.stop
	var before := maxi(frames.bsearch(moment, false) - 1, 0)
	var after := mini(before + 1, frames.size() - 1)
	var share := clampf((moment - frames[before]) / maxf(frames[after] - frames[before], 1.0), 0.0, 1.0)
	var pose := range(7).map(
		func(i: int) -> float: return lerpf(solid.poses[before][i], solid.poses[after][i], share)
	)
	var turn := Quaternion(pose[3], pose[4], pose[5], pose[6]).normalized()
	node.transform = Transform3D(Basis(turn), Vector3(pose[0], pose[1], pose[2]))


func _tell(since: float, until: float) -> void:
	var index := _events.bsearch_custom([since], func(a: Array, b: Array) -> bool: return a[0] < b[0])
	while index < _events.size() and _events[index][0] < until:
		var row: Array = _events[index]
		var place := Vector3(row[5], row[6], row[7])
		happened.emit(
			{
				"time": row[0],
				"kind": row[1],
				"group": row[2],
				"id": int(row[3]),
				"count": int(row[4]),
				"position": place
			}
		)
		index += 1
