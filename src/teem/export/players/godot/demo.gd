extends Node3D
## Flies along with one animal. Space picks another.

const OFFSET_IN_REACHES := Vector3(0.0, 4.0, 20.0)

var _id := -1


func _process(_delta: float) -> void:
	if Input.is_action_just_pressed("ui_accept") or $Flock.get_animal(_id) == null:
		var ids: Array[int] = $Flock.get_ids()
		if not ids.is_empty():
			_id = ids.pick_random()
	_follow.call_deferred()  # once the flock has moved


func _follow() -> void:
	for troupe: Node in $Flock.troupes:
		var animal: Variant = troupe.get_animal(_id)
		if animal != null:
			var reach: float = troupe.facts.reach * animal.basis.get_scale().x
			$Camera.look_at_from_position(animal.origin + OFFSET_IN_REACHES * reach, animal.origin)
