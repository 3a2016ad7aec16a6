@tool
@icon("../icons/world_3d.svg")
class_name TeemWorld3D
extends TeemPlaying3D
## Runs the animals of a scene, among its collision shapes.
##
## A scene with a [TeemGroup3D] gets a world by itself. Add this node to choose the level's layers, the
## bounds, the wind or the time of day, to open a [TeemPack], or to save the animals.
## [br][br]It steps with the physics, after other nodes, and draws between ticks at any frame rate. It stops
## while it is paused, and follows [member Engine.time_scale].

## Emitted for each event. [param event] has the keys [code]time[/code], [code]kind[/code],
## [code]group[/code], [code]node[/code], [code]id[/code], [code]count[/code] and [code]position[/code].
## Groups and triggers also have a signal for each kind.
signal happened(event: Dictionary)

#if 2D
enum View {
	## The screen is a map, and solids are walls.
	TOP = 1,
	## Y is height, and animals sit on top of solids.
	SIDE = 2,
	## The screen is a map, on which solids have a height. Fliers pass over them, cast shadows and land on them.
	OVERHEAD = 3,
}

#endif
const Events := preload("events_3d.gd")
const Outlines := preload("../editor/outlines_3d.gd")
const Presets := preload("../packs/presets.gd")
const Troupe := preload("../drawing/troupe_3d.gd")
const Tuning := preload("tuning_3d.gd")

#if 3D
const USUAL_VIEW := 0
#else
const USUAL_VIEW := View.SIDE
#endif
## The engine catches up only so much in one step, in s.
const LONGEST_STEP := 0.2

## A scene from [code]teem pack[/code] to start from, with its own habitat, animals and clock. Each of its
## groups gets a [TeemGroup3D], unless a child has that group's name already.
@export var pack: TeemPack:
	set(value):
		pack = value
		restart()
#if 2D
## How the world is seen. A [member pack] has its own view.
@export var view := View.SIDE:
	set(value):
		view = value
		restart()
## The pixels in one of the animals' meters. With more, they are larger and faster on the screen.
@export_range(1, 400, 0.1, "or_greater", "suffix:px") var pixels_per_meter := 100.0:
	set(value):
		pixels_per_meter = maxf(value, 0.001)
		restart()
## In an overhead view, how far up the screen each pixel of height is drawn. For art with no front walls, use
## [code]0[/code]. A [member pack] has its own.
@export_range(0, 4, 0.01) var lift := 1.0:
	set(value):
		lift = clampf(value, 0.0, 4.0)
		_give_lift()
## In an overhead view, how tall a collision shape is. The metadata [code]teem_height[/code] of a body or a
## [TileMapLayer] gives it a height of its own.
@export_range(1, 400, 1, "or_greater", "suffix:px") var solid_height := 48.0:
	set(value):
		solid_height = maxf(value, 0.001)
		refresh_level()
#endif
## If [code]false[/code], time moves only with [method advance].
@export var playing := true
## How fast time runs, beside [member Engine.time_scale].
@export_range(0, 4, 0.01, "or_greater") var speed_scale := 1.0
## The same seed and the same inputs give the same motion, on every platform.
@export var random_seed := 0:
	set(value):
		random_seed = value
		restart()
## The time that passes before the first frame, so that flocks have formed.
@export_range(0, 60, 0.1, "or_greater", "suffix:s") var preprocess := 0.0
## The animals' ticks a second.
@export_range(1, 240, 1, "or_greater") var tick_rate := 60:
	set(value):
		tick_rate = value
		restart()
## Starts the preview again.
@export_tool_button("Restart", "Reload") var restart_action := restart

@export_group("Level")
## The physics layers whose shapes are solid for animals.
@export_flags_3d_physics var collision_mask := 1:
	set(value):
		collision_mask = value
		refresh_level()
## Of those layers, the ones that animals may sit on. They never sit on a [CharacterBody3D].
@export_flags_3d_physics var perch_mask := 0xFFFFFFFF:
	set(value):
		perch_mask = value
		refresh_level()
#if 3D
## The box that animals stay in. If it is empty, it holds the level, the air above that, and the groups.
#else
## The rectangle that animals stay in. If it is empty, it holds the first screen, the level and the groups.
#endif
@export var bounds := AABB():
	set(value):
		bounds = value
		_change_bounds()
## If [code]true[/code], animals that leave the bounds come in again at the far side.
@export var wrap := false:
	set(value):
		wrap = value
		_change_bounds()

@export_group("Observer")
## If [code]true[/code], animals far from the observer slow down and sleep. Switch it off in a networked game,
## since each player has another camera.
@export var use_observer := true
## The node that animals are near to or far from. If it is not set, it is the camera.
@export var observer: Node3D
## This near the observer nothing slows. Twice as far, all sleep.
@export_range(1, 1000 * Outlines.STRIDE, 1, "or_greater", "suffix:m")
var view_distance := 200.0 * Outlines.STRIDE:
	set(value):
		view_distance = value
		restart()
## A tick does no more work than this many animals at the full rate. Animals that are far from the observer or
## out of its sight give way. If it is [code]0[/code], there is no limit, or a [member pack] has its own.
@export_range(0, 100000, 1, "or_greater") var budget := 0:
	set(value):
		budget = maxi(value, 0)
		if _link:
			_link.engine.set_budget(budget)
#if 3D
## How far off the camera sees an animal. Populations arrive and leave beyond that, or outside its view. If it
## is [code]0[/code], it is the [member view_distance].
@export_range(0, 1000, 1, "or_greater", "suffix:m") var sight_distance := 0.0
#endif

@export_group("Weather")
## The mean velocity of the air, along the ground. It comes in gusts.
@export_custom(PROPERTY_HINT_NONE, "suffix:m/s") var wind := Vector3.ZERO:
	set(value):
		wind = value
		_give_flow("wind", wind)
## The mean velocity of the water.
@export_custom(PROPERTY_HINT_NONE, "suffix:m/s") var current := Vector3.ZERO:
	set(value):
		current = value
		_give_flow("current", current)
## The time that a whole day takes. Animals then keep their hours. If it is [code]0[/code], they are always
## up.
@export_range(0, 86400, 1, "or_greater", "suffix:s") var day_length := 0.0:
	set(value):
		var now := hour
		day_length = value
		hour = now
## The time of day, which goes on if there is a [member day_length].
@export_range(0, 24, 0.01, "suffix:h") var hour := 12.0:
	get:
		var now: float = _link.engine.hour() if _link and not Engine.is_editor_hint() else NAN
		return hour if is_nan(now) else now
	set(value):
		hour = value
		if _link and day_length > 0.0:
			_checked(_link.engine.set_day(fposmod(value, 24.0), day_length))

## The instance ids of the nodes to look at before the next step.
var _touched: Dictionary[int, bool] = {}
## Whether a group made it, because the scene had none.
var _is_implicit := false
var _is_settling := false
var _fault := ""
var _physics_step := 0.0
## How much of the next physics step the drawing has run already.
var _lead := 0.0


func _init() -> void:
	process_priority = 1000
	process_physics_priority = 1000


func _notification(what: int) -> void:
	match what:
		NOTIFICATION_ENTER_TREE:
			_enter()
		NOTIFICATION_EXIT_TREE:
			get_tree().node_added.disconnect(_notice)
			get_tree().node_removed.disconnect(_notice)
			get_tree().call_group_flags(SceneTree.GROUP_CALL_DEFERRED, TeemNode3D.MEMBERS, &"_find_world")
		NOTIFICATION_PREDELETE:
			if _roster:
				_roster.unlink_all()
		NOTIFICATION_TRANSFORM_CHANGED:
			get_tree().call_group(TeemNode3D.MEMBERS, &"_touch")
		NOTIFICATION_INTERNAL_PHYSICS_PROCESS:
			_step_with_physics(get_physics_process_delta_time())
		NOTIFICATION_INTERNAL_PROCESS:
			_step_to_frame()
		#if 2D
		NOTIFICATION_DRAW:
			Outlines.draw(self)
		#endif


func _get_configuration_warnings() -> PackedStringArray:
	var warnings := PackedStringArray([_fault] if _fault else [])
	if bounds != AABB() and bounds.size[bounds.size.min_axis_index()] <= 0.0:
		warnings.append("Its bounds have no effect until every side is above 0.")
	if not (pack or _has_groups()):
		warnings.append("It has no animals. Add a TeemGroup3D as a child, or set a pack.")
	return warnings


## Moves time on, whether or not it is [member playing].
func advance(seconds: float) -> void:
	if not (seconds >= 0.0 and seconds < INF):
		push_error("%s: seconds should be 0 or more, not %s" % [name, seconds])
	elif _settle():
		_step(seconds)


## Starts again from the beginning, before the next step.
func restart() -> void:
	if _roster:
		_roster.unlink_all()
		for group: TeemGroup3D in _roster.nodes_of(Roster.Order.GROUP):
			if group._packed_name and group.get_parent() == self:
				remove_child(group)
				group.queue_free()
	_link = null
	_roster = null
	_fault = ""
	if is_inside_tree():
		get_tree().call_group(TeemNode3D.MEMBERS, &"_touch")
		update_configuration_warnings()


## Frightens the animals within [param radius] once, as a noise does. They scatter, and those that sit take
## off.
func startle(at: Vector3, radius: float) -> void:
	if _settle():
		_checked(_link.engine.startle(_link.space.point(to_local(at)), radius / _link.space.unit))


## Has the collision shapes under a node looked at before the next step, or with [code]null[/code] all of
## them. Nodes that come, go and move need no call. Other changes are noticed within a frame for each 64
## shapes.
func refresh_level(under: Node = null) -> void:
	if _roster and is_inside_tree():
		_link.collision_mask = collision_mask
		_link.perch_mask = perch_mask
		_roster.level.touch_all(under if under else _scene_root())


## Returns its groups, with those of its [member pack].
func get_animal_groups() -> Array[TeemGroup3D]:
	var groups: Array[TeemGroup3D] = []
	if _settle():
		groups.assign(_roster.nodes_of(Roster.Order.GROUP))
	return groups


## Returns the global positions of all perches, both found and added.
func get_perch_positions() -> PackedVector3Array:
	var numbers := PackedFloat64Array()
	if _settle():
		numbers.resize(3 * _link.engine.perch_count())
		_link.engine.read_perches(numbers, _link.engine.perch_count())
	return _to_points(numbers)


## Returns the bounds that are in force, in this node's space. An open side is infinite.
func get_current_bounds() -> AABB:
	return _roster.bounds.get_box() if _settle() else AABB()


## Returns the seconds that have passed for the animals, at the last tick.
func get_time() -> float:
	return _link.engine.time() if _settle() else 0.0


## Returns a digest of the state, which is the same on every platform and in Python.
func get_state_hash() -> String:
	return _link.engine.state_hash() if _settle() else ""


## Changes a setting of the wind or the current, such as [code]"wind.gusts"[/code].
func set_setting(path: String, value: Variant) -> Error:
	var fault := Tuning.put(_link, -1, path, value, self) if _settle() else "it is not in the tree"
	if fault:
		push_error("%s: %s" % [name, fault])
	return ERR_INVALID_PARAMETER if fault else OK


## Returns the whole state of the animals, to keep in a saved game.
func save_state() -> PackedByteArray:
	return _link.engine.save(false) if _settle() else PackedByteArray()


## Goes on exactly from what [method save_state] gave. Put the scene's nodes back first. They are matched by
## their paths, and a saved group that has no node gets one. If the state is damaged, nothing changes.
func load_state(state: PackedByteArray) -> Error:
	var link := _opened(state, null) if is_inside_tree() else null
	if not link:
		push_error(
			"%s: %s" % [name, _fault if is_inside_tree() else "add it to the tree before loading a state"]
		)
		_fault = ""
		return ERR_INVALID_DATA
	restart()
	link.is_restoring = true
	if pack:
		link.take_in(pack)
	_start(link)
	return OK


func _enter() -> void:
	add_to_group(TeemNode3D.WORLDS)
	set_notify_transform(true)
	set_process_internal(true)
	set_physics_process_internal(true)
	get_tree().node_added.connect(_notice)
	get_tree().node_removed.connect(_notice)
	refresh_level()
	for other: TeemWorld3D in get_tree().get_nodes_in_group(TeemNode3D.WORLDS):
		if other._is_implicit and not _is_implicit and other.get_world_3d() == get_world_3d():
			other.queue_free()
	get_tree().call_group_flags(SceneTree.GROUP_CALL_DEFERRED, TeemNode3D.MEMBERS, &"_find_world")


func _notice(node: Node) -> void:
	if _roster:
		_roster.level.touch(node)
	if node is TeemGroup3D and Engine.is_editor_hint():
		update_configuration_warnings.call_deferred()


func _scene_root() -> Node:
	return get_tree().edited_scene_root if get_tree().edited_scene_root else get_tree().root


func _has_groups(previewed := false) -> bool:
	var is_one := func(node: Node) -> bool: return node is TeemGroup3D and (node.preview or not previewed)
	return is_inside_tree() and get_tree().get_nodes_in_group(TeemNode3D.MEMBERS).any(is_one)


func _view() -> int:
	#if 3D
	return USUAL_VIEW
	#else
	return view
	#endif


## Brings the engine up to date with the scene, and says whether it runs.
func _settle() -> bool:
	if _is_settling or not is_inside_tree():
		return _link != null and not _is_settling
	if _link:
		_update()
	elif not _fault and (pack or not Engine.is_editor_hint() or _has_groups(true)):
		_start_anew()
	return _link != null


func _start_anew() -> void:
	var def := {
		"seed": random_seed, "tick_rate": tick_rate, "view": _view(), "view_distance": view_distance / _unit()
	}
	var own := pack if pack else Presets.empty_pack()
	var link := _opened(own.data if own else PackedByteArray(), null if pack else def)
	if not link:
		_fault = "%s can't be opened: %s." % [own.resource_path if own else "addons/teem/presets", _fault]
		update_configuration_warnings()
		if not Engine.is_editor_hint():
			push_error("%s: %s" % [name, _fault])
		return
	_start(link)
	for flow: Array in [["wind", wind], ["current", current]]:
		if flow[1]:
			_give_flow(flow[0], flow[1])
	hour = hour
	if budget:
		budget = budget
	_step(preprocess, false)


func _unit() -> float:
	#if 3D
	return 1.0
	#else
	return pixels_per_meter
	#endif


func _opened(bytes: PackedByteArray, def: Variant) -> Link:
	var link := Link.new()
	if link.engine.open(bytes, def):
		_fault = link.engine.last_error()
		return null
	link.take_stock()
	if (link.space.view == 0) != (USUAL_VIEW == 0):
		_fault = (
			"its world has %d dimensions, so use the other kind of world node" % (2 if link.space.view else 3)
		)
		return null
	link.world = self
	link.space.unit = _unit()
	return link


func _start(link: Link) -> void:
	_link = link
	_roster = Roster.new(link)
	_lead = 0.0
	#if 2D
	_give_lift()
	#endif
	refresh_level()
	get_tree().call_group(TeemNode3D.MEMBERS, &"_find_world")
	_update()
	for own: String in link.unclaimed_groups.keys():
		var group := TeemGroup3D.new()
		group.name = own.get_file().validate_node_name()
		group.species = link.engine.species_name(link.engine.group_species(link.unclaimed_groups[own]))
		group._packed_name = own
		add_child(group, true)
		group._find_world()
	_update()
	link.drop_unclaimed()
	link.is_restoring = false


func _update() -> void:
	_is_settling = true
	_link.to_local = global_transform.affine_inverse()
	var touched := _touched.keys()
	_touched.clear()
	_roster.update(touched)
	_is_settling = false


func _step_with_physics(delta: float) -> void:
	_physics_step = delta * speed_scale if playing else 0.0
	if _roster:
		_roster.level.begin_step()
	if _settle() and playing:
		var owed := _physics_step - _lead
		_lead = maxf(-owed, 0.0)
		_step(maxf(owed, 0.0))


## The engine draws between its last two ticks by the time that it has been given beyond them.
func _step_to_frame() -> void:
	if not (_link or _settle()):
		return
	var owed := minf(Engine.get_physics_interpolation_fraction(), 0.999) * _physics_step - _lead
	if owed > 0.0:
		_lead += owed
		_step(owed)
	if _link and is_inside_tree():
		_show()


func _step(seconds: float, tells := true) -> void:
	var link := _link
	_roster.level.show_between(1.0)
	var at: Variant = _observer_position() if use_observer and not Engine.is_editor_hint() else null
	link.engine.set_observer(null if at == null else link.space.point(link.to_local * at))
	if at != null:
		_give_sight(at)
	while seconds > 0.0 and link == _link:
		_checked(link.engine.step(minf(seconds, LONGEST_STEP)))
		seconds -= LONGEST_STEP
		if tells and not Engine.is_editor_hint():
			Events.emit_all(self, link, _roster)


func _show() -> void:
	if get_tree().physics_interpolation:
		_roster.level.show_between(Engine.get_physics_interpolation_fraction())
	var sight: Variant = Troupe.sight_of(self)
	for key: int in _roster.groups.values():
		var group := instance_from_id(key) as TeemGroup3D
		if group and group._link == _link and group.is_visible_in_tree():
			group._show(sight)
	if not Engine.is_editor_hint():
		get_tree().call_group(TeemGroup3D.ATTACHMENTS, &"_follow", self)


func _give_sight(from: Vector3) -> void:
	#if 3D
	var camera := get_viewport().get_camera_3d()
	if camera and camera.projection == Camera3D.PROJECTION_PERSPECTIVE and camera.global_position == from:
		var ahead := -camera.global_basis.z
		var angle := 2.0 * rad_to_deg(ahead.angle_to(camera.project_ray_normal(Vector2.ZERO)))
		_link.engine.set_sight(_link.space.place(_way(from, from + ahead)), angle, sight_distance)
	else:
		_link.engine.set_sight(null, 0.0, sight_distance)
	#else
	var screen := _get_screen()
	var farthest := (screen.get_center() - from).abs() + screen.size / 2.0
	_link.engine.set_sight(null, 0.0, _way(Vector2.ZERO, farthest).length() / _link.space.unit)
	#endif


func _observer_position() -> Variant:
	if is_instance_valid(observer) and observer.is_inside_tree():
		return observer.global_position
	#if 3D
	var camera := get_viewport().get_camera_3d()
	return camera.global_position if camera else null
	#else
	return _get_screen().get_center()


## What the camera sees, in global coordinates.
func _get_screen() -> Rect2:
	if Engine.is_editor_hint():
		var sides := ["width", "height"].map(
			func(side: String) -> int:
				return ProjectSettings.get_setting("display/window/size/viewport_" + side)
		)
		return Rect2(0, 0, sides[0], sides[1])
	return get_canvas_transform().affine_inverse() * get_viewport_rect()
	#endif


func _to_points(numbers: PackedFloat64Array) -> PackedVector3Array:
	var points := PackedVector3Array()
	for first in range(0, numbers.size(), 3):
		points.append(_link.space.vector(numbers, first))
	return global_transform * points


func _give_flow(flow: String, velocity: Vector3) -> void:
	if _link:
		var own := _link.space.place(velocity)
		var from := fposmod(rad_to_deg(atan2(-own[0], -own[1])), 360.0)
		var speed := Vector2(own[0], own[1]).length()
		set_setting(flow, {"speed": speed, "direction": from} if speed else null)


#if 2D
func _give_lift() -> void:
	if _link and _link.space.is_overhead() and not pack:
		_checked(_link.engine.set_lift(lift))


#endif
func _change_bounds() -> void:
	if _roster:
		_roster.bounds.is_changed = true
	update_configuration_warnings()
	#if 3D
	update_gizmos()
	#else
	queue_redraw()
	#endif


func _outline() -> PackedVector3Array:
	return Outlines.box(bounds) if bounds != AABB() else PackedVector3Array()


func _handles() -> Dictionary[NodePath, Vector3]:
	return {}
