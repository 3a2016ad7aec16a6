@tool
extends MultiMeshInstance3D
## The animals of one group that wear one body. The shader places them, from two frames at a time.

const Body = preload("body.gd")
const SHADER = preload("flock.gdshader")
const KEY_BYTES := 28
const RECORD_BYTES := 11

## Its entry in flock.json.
var facts: Dictionary

var _folder: String
var _material := ShaderMaterial.new()
var _pages := {}
var _requested := -1
var _frames: Array[int] = [-1, -1]
var _ages: Array[int] = [0, 0]
var _size: Vector2i
var _bytes: Array[PackedByteArray] = [PackedByteArray(), PackedByteArray()]
var _textures: Array[ImageTexture] = []
var _share := 0.0
var _lives_by_id := {}


static func read_json(path: String) -> Variant:
	return JSON.parse_string(FileAccess.get_file_as_string(path))


func _init(folder := "", troupe_facts := {}) -> void:
	if troupe_facts.is_empty():  # as when a flock is duplicated, and its copy makes troupes of its own
		queue_free()
		return
	_folder = folder
	facts = troupe_facts
	name = String(facts.name).validate_node_name()
	material_override = _material
	_material.shader = SHADER
	var coat := {}
	for part: String in facts.coat if facts.coat else {}:
		coat[part] = Body.coat_of(_load(facts.coat[part]))
	Body.dress(_material, facts, coat)
	_material.set_shader_parameter("slots", int(facts.slots))
	# The shader may read one texel past the last record.
	_size = Vector2i.ONE * ceili(sqrt((KEY_BYTES + RECORD_BYTES) * facts.slots / 4.0 + 2.0))
	for side in 2:
		var blank := Image.create(_size.x, _size.y, false, Image.FORMAT_RGBA8)
		_textures.append(ImageTexture.create_from_image(blank))

	multimesh = MultiMesh.new()
	multimesh.transform_format = MultiMesh.TRANSFORM_3D
	multimesh.instance_count = facts.slots
	var unmoved := PackedFloat32Array([1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0])
	while unmoved.size() < 12 * facts.slots:
		unmoved += unmoved
	multimesh.buffer = unmoved.slice(0, 12 * int(facts.slots))
	var low := Vector3(facts.bounds[0][0], facts.bounds[0][1], facts.bounds[0][2])
	custom_aabb = AABB(low, Vector3(facts.bounds[1][0], facts.bounds[1][1], facts.bounds[1][2]) - low)


func _exit_tree() -> void:
	_collect_request()


func set_detail(detail: int) -> void:
	var level: Dictionary = facts.levels[int(facts.detail) if detail < 0 else detail]
	multimesh.mesh = Body.mesh_of(read_json(_folder.path_join(level.mesh)))
	Body.pose(_material, multimesh.mesh, ImageTexture.create_from_image(_load(level.poses)))


func show_between(before: int, after: int, share: float) -> void:
	if before == _frames[1] and before != _frames[0]:
		_frames.reverse()
		_ages.reverse()
		_bytes.reverse()
		_textures.reverse()
	_upload(0, before)
	_upload(1, after)
	_share = share
	_material.set_shader_parameter("frame_before", _textures[0])
	_material.set_shader_parameter("frame_after", _textures[1])
	_material.set_shader_parameter("frames_into_span", Vector2(_ages[0], _ages[1]))
	_material.set_shader_parameter("frame_share", share)


func get_ids() -> Array[int]:
	var ids: Array[int] = []
	for life: Array in facts.lives:
		if _is_now(life):
			ids.append(int(life[0]))
	return ids


## What frames.gdshaderinc works out for the picture.
func get_animal(id: int) -> Variant:
	if _lives_by_id.is_empty():
		for life: Array in facts.lives:
			_lives_by_id[int(life[0])] = _lives_by_id.get(int(life[0]), []) + [life]
	for life: Array in _lives_by_id.get(id, []).filter(_is_now):
		var key := _unpacked(0, life[1])
		var next := _unpacked(1, life[1]) if _frames[1] <= life[3] else key
		var turn: Quaternion = next.turn if key.turn.dot(next.turn) > 0.0 else -next.turn
		turn = (key.turn * (1.0 - _share) + turn * _share).normalized()
		return Transform3D(Basis(turn).scaled(Vector3.ONE * key.size), key.place.lerp(next.place, _share))
	return null


func _is_now(life: Array) -> bool:
	return life[2] <= _frames[0] and _frames[0] <= life[3]


func _unpacked(side: int, slot: int) -> Dictionary:
	var bytes := _bytes[side]
	var own := KEY_BYTES * slot
	var start := KEY_BYTES * int(facts.slots) + RECORD_BYTES * slot
	var place := Vector3.ZERO
	var turn := []
	var rest := 1.0
	for axis in 3:
		var offset := bytes.decode_u64(start + 3) >> (8 + 11 * axis) & 2047
		var steps := bytes.decode_s16(own + 16 + 2 * axis) * _ages[side] + offset
		place[axis] = bytes.decode_float(own + 4 * axis) + bytes.decode_float(own + 12) * steps
		turn.append(((bytes.decode_u32(start) >> (20 - 10 * axis) & 1023) - 511) / (511.0 * sqrt(2.0)))
		rest -= turn[axis] ** 2
	turn.insert(bytes.decode_u32(start) >> 30, sqrt(maxf(rest, 0.0)))
	var size := 2.0 ** (bytes.decode_u16(own + 22) / 2048.0 - 16.0)
	return {"place": place, "turn": Quaternion(turn[0], turn[1], turn[2], turn[3]), "size": size}


func _upload(side: int, frame: int) -> void:
	if _frames[side] == frame:
		return
	var by_frame := func(a: Array, b: Array) -> bool: return a[0] < b[0]
	# Its first frame, its page, where it starts in that, and its number of slots.
	var span := PackedInt64Array(facts.spans[facts.spans.bsearch_custom([frame], by_frame, false) - 1])
	var page := _page(span[1]).get_data()
	var start := span[2] + span[3] * (KEY_BYTES + RECORD_BYTES * (frame - span[0]))
	var bytes := page.slice(span[2], span[2] + span[3] * KEY_BYTES)
	bytes.resize(KEY_BYTES * int(facts.slots))
	bytes += page.slice(start, start + span[3] * RECORD_BYTES)
	bytes.resize(4 * _size.x * _size.y)
	_frames[side] = frame
	_ages[side] = frame - span[0]
	_bytes[side] = bytes
	_textures[side].update(Image.create_from_data(_size.x, _size.y, false, Image.FORMAT_RGBA8, bytes))


## While one page plays, another thread loads the next. So memory doesn't grow with the bake's length.
func _page(number: int) -> Image:
	if not _pages.has(number):
		_collect_request()
		if not _pages.has(number):
			_pages[number] = _load(facts.pages[number])
		for other: int in _pages.keys():
			if posmod(number - other, facts.pages.size()) > 1:
				_pages.erase(other)
	var next: int = (number + 1) % facts.pages.size()
	if _requested < 0 and not _pages.has(next):
		_requested = next
		ResourceLoader.load_threaded_request(_folder.path_join(facts.pages[next]))
	return _pages[number]


func _collect_request() -> void:
	if _requested >= 0:
		_pages[_requested] = ResourceLoader.load_threaded_get(_folder.path_join(facts.pages[_requested]))
		_requested = -1


func _load(file: String) -> Image:
	return load(_folder.path_join(file))
