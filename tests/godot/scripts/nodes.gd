extends "checks.gd"
## The nodes' properties, methods and signals.


func test_every_preset_lives_in_every_view() -> void:
	ground(400)
	var presets: Array = TeemGroup3D.new().get_property_list().filter(
		func(each: Dictionary) -> bool: return each.name == "species"
	)
	for species in presets[0].hint_string.split(",") as PackedStringArray:
		var world: TeemWorld3D = add(TeemWorld3D.new())
		add(TeemPerch3D.new(), {"kind": "helipad", "points": [Vector3(60, 0, 0), Vector3(-60, 0, 0)]}, world)
		if species == "duck":
			add(TeemWater3D.new(), {"position": Vector3(0, 2, 0), "endless": true}, world)
		var own: Node = group(species, 1 if species == "helicopter" else 5, Vector3(0, 30, 0), {}, world)
		await frames(2)
		check(own.get_animal_count() == own.amount, species)
		world.free()
		for view: int in TeemWorld2D.View.values() if species != "helicopter" else []:
			var flat: TeemWorld2D = add(TeemWorld2D.new(), {"view": view, "bounds": Rect2(0, 0, 1000, 600)})
			if species == "duck":
				add(TeemWater2D.new(), {"position": Vector2(500, 450), "size": Vector2(900, 250)}, flat)
			own = group(species, 5, Vector2(500, 300), {}, flat)
			await frames(2)
			check(own.get_animal_count() == 5, species)
			flat.free()
	for id in Node.get_orphan_node_ids():
		instance_from_id(id).free()


func test_a_threat_on_any_node_flushes_and_signals_tell() -> void:
	ground()
	var world: TeemWorld3D = add(TeemWorld3D.new())
	var pigeons: TeemGroup3D = group(
		"pigeon", 20, Vector3.ZERO, {"seated": true, "perching_rest": 1000.0}, world
	)
	var player: Node3D = add(Node3D.new(), {"position": middle_of(pigeons)})
	var threat: TeemThreat3D = add(TeemThreat3D.new(), {"enabled": false, "radius": 12.0}, player)
	var heard := {"took_off": {}, "landed": {}, "flushed": {}}
	var all := []
	for kind: String in heard:
		pigeons.connect(kind, func(id: int, at: Vector3) -> void: heard[kind][id] = at)
	world.happened.connect(all.append)
	await frames(60)
	check(
		(
			heard.flushed.is_empty()
			and all.filter(func(event: Dictionary) -> bool: return event.kind == "spawned").size() == 20
		)
	)
	threat.enabled = true
	await frames(120)
	check(heard.flushed and heard.took_off.size() == 20, heard)
	check(heard.took_off.values().all(func(at: Vector3) -> bool: return at.distance_to(player.position) < 25))
	check(all[-1].node == pigeons and all[-1].group == "Pigeon" and all[-1].time >= 1.0, all[-1])
	player.free()
	world.advance(60.0)
	check(heard.landed.size() > 10, heard.landed.size())


func test_a_trigger_gathers_a_school_while_its_threat_is_inside() -> void:
	var world: TeemWorld3D = add(TeemWorld3D.new(), {"bounds": AABB(Vector3.ONE * -10, Vector3.ONE * 20)})
	var zone: TeemTrigger3D = add(
		TeemTrigger3D.new(),
		{"position": Vector3(5, 0, 3), "shape": TeemTrigger3D.Shape.BOX, "size": Vector3(2, 8, 2)}
	)
	var diver: TeemThreat3D = add(TeemThreat3D.new(), {"position": Vector3(5, 0, 6), "radius": 0.2})
	var fish: TeemGroup3D = group("sardine", 60, Vector3(-2, 0, 0))
	var others: TeemGroup3D = group("koi", 3, Vector3(-5, 0, 0))
	zone.threat = diver
	zone.groups = [fish]
	var told := []
	zone.entered.connect(told.append.bind("in"))
	zone.exited.connect(told.append.bind("out"))
	world.advance(1.0)
	diver.position = Vector3(5, 3.5, 3)
	world.advance(40.0)
	check(told == ["in"] and fish.get_mode() == "cluster" and others.get_mode() == "free", told)
	check(middle_of(fish).distance_to(zone.position) < 2.5, middle_of(fish))
	diver.position.y = 5
	world.advance(1.0)
	check(told == ["in", "out"] and fish.get_mode() == "free")


func test_settings_are_properties_and_only_changes_are_stored() -> void:
	var starlings: TeemGroup3D = group(
		"starling", 20, Vector3.ZERO, {"flight_speed": 25.0, "flight_max_speed": 30.0, "cohesion_weight": 8.0}
	)
	check(starlings.settings == {"flight.speed": 25.0, "flight.max_speed": 30.0}, starlings.settings)
	var packed := PackedScene.new()
	packed.pack(starlings)
	var stored := range(packed.get_state().get_node_property_count(0)).map(
		func(index: int) -> String: return packed.get_state().get_node_property_name(0, index)
	)
	check("settings" in stored and stored.size() < 6, stored)
	var before := places(starlings)
	starlings.get_teem_world().advance(1 / 60.0)
	check(absf(60 * places(starlings)[0].distance_to(before[0]) - 25) < 3)
	check(starlings.separation_radius == 1.6 and starlings.get_setting("flight.beat") == 10.0)
	starlings.flight_speed = -1.0
	check_error("flight.speed")
	check(starlings.set_setting("behaviors.cohesoin", 3) == ERR_INVALID_PARAMETER)
	check_error("no behavior called 'cohesoin'")
	check(starlings.flight_speed == 25.0 and starlings.settings.size() == 2)


func test_settings_can_name_nodes() -> void:
	var world: TeemWorld3D = add(TeemWorld3D.new(), {"bounds": AABB(Vector3.ONE * -300, Vector3.ONE * 600)})
	var lamp: Node3D = add(Node3D.new(), {"name": "Lamp", "position": Vector3(100, -240, -80)})
	var falcon: TeemGroup3D = group("falcon", 1, Vector3(0, -200, 0), {"hunting_prey": [^"../Starling"]})
	var starlings: TeemGroup3D = group("starling", 30, Vector3(0, -240, 0), {"tether_at": ^"../Lamp"})
	var strikes := []
	falcon.struck.connect(func(id: int, _at: Vector3) -> void: strikes.append(id))
	world.advance(60.0)
	check(middle_of(starlings).distance_to(lamp.position) < 25 and strikes, [middle_of(starlings), strikes])
	lamp.free()
	starlings.free()
	world.advance(1.0)
	falcon.free()
	world.advance(1.0)
	check(world.get_animal_groups().is_empty())


func test_a_group_roams_with_its_node() -> void:
	ground(200)
	var monarchs: TeemGroup3D = group("Monarch", 20, Vector3.UP, {"roam_radius": 3.0})
	check(monarchs.get_animal_count() == 20)
	monarchs.position.x = 25
	await frames(1)
	monarchs.get_teem_world().advance(40.0)
	for id in monarchs.get_animal_ids():
		var away := monarchs.get_animal_transform(id).origin.distance_to(monarchs.position)
		check(away < 4 or monarchs.get_animal_state(id) != "explore", away)
	check(middle_of(monarchs).distance_to(monarchs.position) < 2, middle_of(monarchs))


func test_butterflies_ride_on_a_perch_node() -> void:
	ground()
	var flowers: TeemPerch3D = add(
		TeemPerch3D.new(), {"kind": "flower", "points": [Vector3(0, 1, 0), Vector3(0.5, 1, 0)]}
	)
	var monarchs: TeemGroup3D = group("monarch", 2, Vector3.UP, {"seated": true})
	check(count_in(monarchs, "rest") == 2)
	for frame in 20:
		flowers.position.z += 0.01
		await frames(1)
	await frames(2)
	check(places(monarchs).all(func(at: Vector3) -> bool: return absf(at.z - 0.2) < 0.03), places(monarchs))


func test_animals_are_added_removed_and_followed() -> void:
	var starlings: TeemGroup3D = group("starling", 0, Vector3.ZERO)
	var ids := starlings.add_animals(5, Vector3(3, 4, 5), 2.0)
	check(ids.size() == 5 and middle_of(starlings).distance_to(Vector3(3, 4, 5)) < 2)
	var rider: TeemAttachment3D = add(TeemAttachment3D.new(), {"animal_id": ids[3]}, starlings)
	add(CollisionShape3D.new(), {"shape": SphereShape3D.new()}, add(AnimatableBody3D.new(), {}, rider))
	var losses := []
	rider.lost.connect(losses.append.bind(1))
	await frames(30)
	var before := rider.global_position
	await frames(1)
	check(rider.global_position.distance_to(places(starlings)[3]) < 0.4)
	check((rider.global_position - before).normalized().dot(rider.global_basis.z) > 0.9, "it faces +Z")
	check(starlings.get_teem_world().get_perch_positions().is_empty())
	check(starlings.remove_animals([ids[0], 999]) != OK and starlings.get_animal_count() == 5)
	check_error("no animal with id 999")
	starlings.remove_animals([ids[3]])
	await frames(3)
	check(losses.size() == 1 and not starlings.has_animal(ids[3]) and starlings.has_animal(ids[4]))


func test_a_wrong_setup_says_what_to_do_once() -> void:
	var own: TeemGroup3D = group("pidgeon", 5, Vector3.UP)
	await frames(5)
	check_error("There is no species called 'pidgeon'. Choose one of ant, bat,")
	check("pidgeon" in own._get_configuration_warnings()[0] and own.get_animal_count() == 0)
	own.seated = true
	own.species = "pigeon"
	await frames(5)
	check_error("perch")
	ground()
	await frames(2)
	check(own.get_animal_count() == 5 and own._get_configuration_warnings().is_empty(), "it is tried again")


func test_wind_and_hours() -> void:
	var world: TeemWorld3D = add(
		TeemWorld3D.new(), {"wind": Vector3(0, 0, 3), "day_length": 240.0, "hour": 9.0}
	)
	world.bounds = AABB(Vector3(-500, -20, -500), Vector3.ONE * 1000)
	var monarchs: TeemGroup3D = group(
		"monarch", 30, Vector3.ZERO, {"stay_home_weight": 0.0, "height_band_weight": 0.0}
	)
	world.advance(10.0)
	check(absf(world.hour - 10.0) < 0.01, world.hour)
	for wind: Vector3 in [Vector3(0, 0, 3), Vector3(-3, 0, 0)]:
		var before: Vector3 = middle_of(monarchs)
		world.wind = wind
		world.advance(40.0)
		check(
			(middle_of(monarchs) - before).slide(Vector3.UP).normalized().dot(wind / 3) > 0.7,
			middle_of(monarchs) - before
		)


func test_the_camera_is_the_observer() -> void:
	var camera: Camera3D = add(Camera3D.new(), {"position": Vector3(2000, 0, 0)})
	var starlings: TeemGroup3D = group("starling", 10, Vector3.ZERO)
	for is_near: bool in [false, true]:
		camera.position.x = 0 if is_near else 2000
		await frames(60)
		var before := places(starlings)
		await frames(10)
		check((places(starlings) != before) == is_near)


func test_a_budget_puts_far_animals_to_sleep_first() -> void:
	var world: TeemWorld3D = add(TeemWorld3D.new(), {"budget": 1})
	add(Camera3D.new(), {"position": Vector3(330, 0, 0)})
	var starlings: TeemGroup3D = group("starling", 100, Vector3.ZERO, {}, world)
	for budget: int in [1, 0]:
		world.budget = budget
		await frames(30)
		var before := places(starlings)
		await frames(20)
		var after := places(starlings)
		var moved := range(100).filter(func(i: int) -> bool: return after[i] != before[i]).size()
		check(moved <= 16 if budget else moved == 100)
