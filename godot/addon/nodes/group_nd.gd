@tool
@icon("../icons/group_3d.svg")
class_name TeemGroup3D
extends TeemSettings3D
## Animals of one species that flock together.
##
## Add this node, choose a [member species] and press play. The animals start around the node, keep out of the
## scene's collision shapes, and sit on them. If the scene has no [TeemWorld3D], it gets one with the
## defaults.
## [br][br]Positions are global. An animal's id is unique in its world.

## Emitted when an animal lands.
signal landed(id: int, at: Vector3)
## Emitted when an animal takes off.
signal took_off(id: int, at: Vector3)
## Emitted when a fright hits [param count] animals at once.
signal flushed(count: int, at: Vector3)
## Emitted when an animal abandons its approach to a perch, a lure, or the place that it was sent to.
signal gave_up(id: int, at: Vector3)
## Emitted when an animal begins to court another.
signal courted(id: int, at: Vector3)
## Emitted when a predator begins an attack.
signal struck(id: int, at: Vector3)
## Emitted when a predator catches an animal.
signal caught(id: int, at: Vector3)
## Emitted when an animal has been added.
signal spawned(id: int, at: Vector3)
## Emitted when an animal has been removed.
signal removed(id: int, at: Vector3)
## Emitted when an animal notices a lure.
signal lured(id: int, at: Vector3)
## Emitted when an animal takes a bite.
signal ate(id: int, at: Vector3)
## Emitted when a wary threat first makes an animal uneasy.
signal alerted(id: int, at: Vector3)
## Emitted when an animal has been taken hold of.
signal held(id: int, at: Vector3)
## Emitted when an animal has been released.
signal released(id: int, at: Vector3)
## Emitted when an animal has been sent somewhere.
signal sent(id: int, at: Vector3)
## Emitted when an animal arrives where it was sent.
signal arrived(id: int, at: Vector3)
## Emitted when the game has struck an animal.
signal hit(id: int, at: Vector3)
## Emitted when a struck animal comes to lie or float.
signal fell(id: int, at: Vector3)
## Emitted when an animal calls within [code]voice_range[/code] of the observer.
signal called(id: int, at: Vector3)
## Emitted when an animal's wings are heard as it takes off.
signal clapped(id: int, at: Vector3)
## Emitted when an animal splashes.
signal splashed(id: int, at: Vector3)
## Emitted when an animal vanishes into a hole or a hive, or for the day.
signal hid(id: int, at: Vector3)
## Emitted when a hidden animal comes out.
signal emerged(id: int, at: Vector3)
## Emitted when a firefly lights up.
signal flashed(id: int, at: Vector3)

const Presets := preload("../packs/presets.gd")
const Troupe := preload("../drawing/troupe_3d.gd")

const ATTACHMENTS := &"_teem_attachments_3d"

## A built-in species, or one in [member pack] or in the world's.
#if 3D
@export var species := "starling":
#else
@export var species := "sardine":
#endif
	set(value):
		species = value
		_change_species()
## A pack that has your own species or model.
@export var pack: TeemPack:
	set(value):
		pack = value
		_change_species()
## How many animals it starts with.
@export_range(0, 5000, 1, "or_greater") var amount := 50:
	set(value):
		amount = value
		_outdate()
## They start within this distance of the node. If it is [code]0[/code], they take the room that they need.
@export_range(0, 50 * Outlines.STRIDE, 0.01, "or_greater", "suffix:m") var spawn_radius := 0.0:
	set(value):
		spawn_radius = value
		_outdate()
## They keep within this distance of the node, also when it moves, except on a trip to a perch. If it is
## [code]0[/code], they roam freely.
@export_range(0, 100 * Outlines.STRIDE, 0.01, "or_greater", "suffix:m") var roam_radius := 0.0:
	set(value):
		roam_radius = value
		_tether(true)
		_redraw()
## If [code]true[/code], they start on the free perches near the node.
@export var seated := false:
	set(value):
		seated = value
		_outdate()
## An animal's length from head to tail. Its speeds and spacing follow. If it is [code]0[/code], it is the
## species' own.
@export_range(0, 5 * Outlines.STRIDE, 0.01, "or_greater", "suffix:m") var body_length := 0.0:
	set(value):
		body_length = value
		_outdate()
## If [code]true[/code], the animals live in the editor too.
@export var preview := true:
	set(value):
		preview = value
		if Engine.is_editor_hint():
			_outdate()

@export_group("Drawing")
#if 3D
## A [BaseMaterial3D] lends its color, roughness, metal and emission. A [ShaderMaterial] replaces the shader,
## and should begin as a copy of [code]addons/teem/drawing/animal.gdshader[/code].
@export var material_override: Material:
	set(value):
		material_override = value
		_undress()
## A mesh that faces +Z, to draw in place of the animated body. Its shader gets the place in the wing beat or
## the stroke as [code]INSTANCE_CUSTOM.w[/code], and the animal's color as [code]COLOR[/code].
@export var mesh: Mesh:
	set(value):
		mesh = value
		_undress()
## Whether the animals cast shadows.
@export var cast_shadow := GeometryInstance3D.SHADOW_CASTING_SETTING_ON:
	set(value):
		cast_shadow = value
		_undress()
## The render layers that the animals are on.
@export_flags_3d_render var layers := 1:
	set(value):
		layers = value
		_undress()
## Above [code]1[/code], finer bodies are drawn farther away.
@export_range(0.01, 8, 0.01, "or_greater", "exp") var lod_bias := 1.0
#else
## Your own pictures, facing right. An animation that is named for a clip, such as [code]"flap"[/code],
## [code]"glide"[/code] or [code]"idle"[/code], plays for it, and the first one plays for all others. They are
## drawn at their own size, unless [member body_length] is set.
@export var sprite_frames: SpriteFrames:
	set(value):
		sprite_frames = value
		_undress()
		_outdate()
#endif

var _troupes: Array[Troupe] = []
## Set for a node that the world has made for one of its pack's groups.
var _packed_name := ""
## Whether its animals came with the pack or the save.
var _is_adopted := false


func _validate_property(property: Dictionary) -> void:
	super(property)
	if property.name == "species":
		property.hint = PROPERTY_HINT_ENUM
		property.hint_string = ",".join(_choices())


func _get_configuration_warnings() -> PackedStringArray:
	return super() if _source()[0] else PackedStringArray([_unknown_species()])


## Starts again, with [member amount] new animals around the node.
func restart() -> void:
	_outdate()


## Returns how many animals there are now.
func get_animal_count() -> int:
	return _link.engine.animal_count(_id) if _settle() else 0


## Returns the animals' ids, from the oldest to the newest.
func get_animal_ids() -> PackedInt64Array:
	return _link.engine.read_ids(_id) if _settle() else PackedInt64Array()


## Returns where the animals are at the last tick, in the order of [method get_animal_ids].
func get_animal_positions() -> PackedVector3Array:
	var numbers := PackedFloat64Array()
	if _settle():
		numbers.resize(3 * get_animal_count())
		_link.engine.read_positions(_id, numbers, get_animal_count())
	return _world._to_points(numbers) if numbers else PackedVector3Array()


## Returns [code]true[/code] if an animal with this id is in the group.
func has_animal(id: int) -> bool:
	return _settle() and _link.engine.read_pose(_id, id) != null


## Returns an animal's transform as it is drawn now. To have a node follow it, use a [TeemAttachment3D].
func get_animal_transform(id: int) -> Transform3D:
	var pose := _pose_of(id)
	return _world.global_transform * _link.space.transform_of(pose) if pose else Transform3D()


#if 2D
## Returns how many pixels above the ground an animal is, in an overhead view.
func get_animal_height(id: int) -> float:
	var pose := _pose_of(id)
	return pose.position[2] * _link.space.unit if pose else 0.0


#endif
## Returns what an animal is doing, such as [code]"rest"[/code].
func get_animal_state(id: int) -> String:
	var pose := _pose_of(id)
	return _link.engine.state_name(_id, pose.state) if pose else ""


## Returns [code]"free"[/code], [code]"held"[/code] or [code]"struck"[/code].
func get_animal_condition(id: int) -> String:
	var pose := _pose_of(id)
	return Link.Catalog.CONDITIONS[pose.condition] if pose else ""


## Returns [code]"calm"[/code], [code]"alert"[/code], [code]"retreating"[/code] or [code]"fleeing"[/code].
func get_animal_unease(id: int) -> String:
	var pose := _pose_of(id)
	return Link.Catalog.UNEASES[pose.unease] if pose else ""


## Returns how tame an animal is from 0 to 1, with what it has gained by feeding.
func get_animal_tameness(id: int) -> float:
	return _link.engine.tameness(id) if _pose_of(id) else 0.0


## Returns a few points that stand for the whole group's sound, and that glide if you ask at each frame. Each
## has the keys [code]position[/code], [code]velocity[/code], [code]spread[/code], [code]loudness[/code],
## which is an amplitude, and [code]agitation[/code], from 0 at rest to 1 in a panic.
func get_emitters(count := 8) -> Array[Dictionary]:
	var emitters: Array[Dictionary] = []
	var found: Variant = _link.engine.read_emitters(_id, count) if _settle() else []
	for each: Dictionary in [] if _checked(found == null) else found:
		each.position = _world.to_global(_link.space.vector(each.position))
		each.velocity = _world.to_global(_link.space.vector(each.velocity)) - _world.global_position
		each.spread *= _link.space.unit
		emitters.append(each)
	return emitters


## Adds animals within [param radius] of a position, and returns their ids. With a radius of [code]0[/code],
## they take the room that they need.
func add_animals(count: int, at: Vector3, radius := 0.0) -> PackedInt64Array:
	if count <= 0 or not _settle():
		return []
	var spawn := {
		"count": count, "at": _link.space.point(_world.to_local(at)), "radius": radius / _link.space.unit
	}
	return get_animal_ids().slice(-count) if _checked(_link.engine.add_animals(_id, spawn) < 0) == OK else []


## Removes the animals with these ids. If one is unknown, none is removed.
func remove_animals(ids: PackedInt64Array) -> Error:
	return _checked(_link.engine.remove_animals(_id, ids, ids.size())) if _settle() else ERR_UNCONFIGURED


## Blends into one of the species' modes, or back to [code]"free"[/code]. In the mode [code]"cluster"[/code],
## the animals circle [param around].
func set_mode(mode: String, blend_time := 1.0, around: Node3D = null) -> Error:
	if not _settle():
		return ERR_UNCONFIGURED
	return _checked(_link.engine.set_mode(_id, mode, blend_time, _link.marker_of(around) if around else ""))


## Returns the mode that it is in, or is blending into.
func get_mode() -> String:
	return _link.engine.mode(_id) if _settle() else ""


## Whether it is in a running world, which it joins now if it hasn't yet.
func _settle() -> bool:
	if (_id < 0 or _is_outdated) and get_teem_world() and is_inside_tree():
		_world._settle()
	return _id >= 0 and is_instance_valid(_world)


func _checked(has_failed: bool) -> Error:
	if has_failed:
		push_error("%s: %s" % [name, _link.engine.last_error()])
	return ERR_INVALID_PARAMETER if has_failed else OK


func _pose_of(id: int) -> Dictionary:
	if not _settle():
		return {}
	var pose: Variant = _link.engine.read_pose(_id, id)
	return {} if _checked(pose == null) else pose


func _order() -> Order:
	return Order.GROUP


func _make_world() -> TeemWorld3D:
	var top: Node = self
	while top.get_parent() is not Viewport and top != get_tree().edited_scene_root:
		top = top.get_parent()
	var world := TeemWorld3D.new()
	world.name = "TeemWorld3D"
	world.top_level = true
	world._is_implicit = true
	# A parent takes no child while it is still telling its own that they are ready.
	(top if top.is_node_ready() else self).add_child(world, true, INTERNAL_MODE_BACK)
	return world


func _change_species() -> void:
	_forget_facts()
	_outdate()


func _choices() -> PackedStringArray:
	if pack:
		return pack.get_species_names()
	var own := (
		_world.pack.get_species_names() if is_instance_valid(_world) and _world.pack else PackedStringArray()
	)
	return (
		own
		+ PackedStringArray(Link.Catalog.PRESETS.filter(func(each: String) -> bool: return each not in own))
	)


func _unknown_species() -> String:
	if pack and not pack.get_species_names():
		return "Its pack is damaged, or has no species. Make it again with teem pack."
	if not pack and Presets.name_of(species):
		return (
			"The files of the species '%s' are missing. Copy all of addons/teem into the project." % species
		)
	return "There is no species called '%s'. Choose one of %s." % [species, ", ".join(_choices())]


## The pack that has its species, or null, and the species' name there.
func _source() -> Array:
	var own := pack if pack else _world.pack if is_instance_valid(_world) else null
	for each: String in [species] if pack else [_packed_name, str(name), species]:
		if own and each in own.get_species_names():
			return [own, each]
	var view: int = (
		_link.space.view if _link else _world._view() if is_instance_valid(_world) else TeemWorld3D.USUAL_VIEW
	)
	return [null if pack else Presets.pack_of(species, view), Presets.name_of(species)]


func _find_facts() -> Dictionary:
	var source := _source()
	return Tuning.facts_of(source[0], source[1], _link.space.view if _link else TeemWorld3D.USUAL_VIEW)


func _add() -> int:
	_undress()
	if Engine.is_editor_hint() and not preview:
		_report("")
		return -1
	var own := _packed_name if _packed_name else _link.path_of(self)
	var id: int = _link.unclaimed_groups.get(own, -1)
	_link.unclaimed_groups.erase(own)
	_is_adopted = id >= 0
	if _is_adopted:
		return id
	var source := _source()
	if not source[0]:
		_report(_unknown_species())
		return -1
	while _link.engine.find_group(own) >= 0:
		own += "+"
	id = _link.engine.add_group(source[1], own, null) if _link.take_in(source[0]) else -1
	if id < 0:
		_report(_link.engine.last_error())
	return id


## It follows once all new groups are there, since settings may name them. It returns false if nobody came.
func _fill() -> bool:
	if _is_adopted and _link.is_restoring:
		var index: int = _link.engine.group_species(_id)
		var own := pack if pack else Presets.pack_of(_link.engine.species_name(index), _link.space.view)
		if own and _link.engine.species_source(index):
			_link.take_in(own)  # a save has no bodies
		return true
	# Settings such as the size bear on where animals start, so they come first.
	var fault := _tune()
	var spawn := {
		"count": amount,
		"at": _link.point_of(self),
		"radius": spawn_radius / _link.space.unit,
		"is_seated": seated
	}
	var has_failed: bool = amount and not _is_adopted and _link.engine.add_animals(_id, spawn) < 0
	_report(_link.engine.last_error() if has_failed else fault)
	return not has_failed


## Returns the fault, or nothing.
func _tune() -> String:
	var length := body_length
	#if 2D
	length = length if length or not sprite_frames else Troupe.Atlas.width_of(sprite_frames)
	#endif
	if (
		length
		and _link.engine.set_number(
			_id, "scale", length / _link.space.unit / _link.engine.get_number(_id, "body.length")
		)
	):
		return _link.engine.last_error()
	_tether(false)
	return Tuning.apply(_link, _id, settings, self)


func _tether(is_changed: bool) -> void:
	if _id >= 0 and roam_radius > 0.0 and is_inside_tree():
		var weight: float = Link.Catalog.settings.tether_weight[2]
		var own := {
			"at": self,
			"radius": roam_radius / _link.space.unit,
			"weight": settings.get("behaviors.tether.weight", weight)
		}
		Tuning.put(_link, _id, "behaviors.tether", own, self)
		# Their own homes would hold them back when the node moves.
		if (
			_link.engine.get_number(_id, "behaviors.stay_home.weight") > 0.0
			and "behaviors.stay_home.weight" not in settings
		):
			Tuning.put(_link, _id, "behaviors.stay_home.weight", 0.0, self)
	elif _id >= 0 and is_changed:
		Tuning.put(_link, _id, "behaviors.tether.weight", 0.0, self)


## Names the groups and nodes again, some of which may have come since.
func _renew_names() -> void:
	var own := {}
	for path in settings:
		if Tuning.names_a_node(settings[path]):
			own[path] = settings[path]
	if own and _id >= 0:
		_report(Tuning.apply(_link, _id, settings if _fault else own, self))


func _moved() -> void:
	if Engine.is_editor_hint() and not _packed_name:
		_outdate()


func _unlink() -> void:
	super()
	_undress()


func _undress() -> void:
	for troupe in _troupes:
		troupe.discard()
	_troupes.clear()


func _show(sight: Variant) -> void:
	if _troupes.is_empty():
		for kind: int in _link.engine.kind_count(_id):
			_troupes.append(Troupe.new(self, _link, _id, kind))
			if _troupes[-1].fault:
				_report(_troupes[-1].fault)
	for troupe in _troupes:
		troupe.show(sight)


func _outline() -> PackedVector3Array:
	var start := Outlines.ball(spawn_radius) if spawn_radius else Outlines.crosses([Vector3.ZERO])
	return start + Outlines.ball(roam_radius, true) if roam_radius else start


func _handles() -> Dictionary[NodePath, Vector3]:
	var handles: Dictionary[NodePath, Vector3] = {}
	if spawn_radius:
		handles[^"spawn_radius"] = Vector3.RIGHT
	if roam_radius:
		handles[^"roam_radius"] = Vector3.LEFT
	return handles
