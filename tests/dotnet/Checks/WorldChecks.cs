using System;
using System.Globalization;
using System.Linq;
using System.Numerics;
using Teem.Drawing;
using Teem.Hosting;

namespace Teem.Checks;

/// <summary>What a world does, and its axes.</summary>
internal static class WorldChecks
{
    public static void EveryKindOfAxesGivesTheSameWorld(int seed)
    {
        using World own = Town(seed, Axes.ZUp);
        foreach (Axes axes in new[] { Axes.YUp, Axes.Unity })
        {
            using World other = Town(seed, axes);
            Expect.Equal(own.StateHash(), other.StateHash());
            var places = own.Groups[0].Positions().Select(each => In(axes, each));
            Expect.That(places.SequenceEqual(other.Groups[0].Positions()), "places match");
            Expect.That(own.Perches().Select(each => In(axes, each)).SequenceEqual(other.Perches()), "perches match");
            Expect.Equal(Box(axes, own.Bounds.Low, own.Bounds.High), other.Bounds);
        }
    }

    public static void AnOverheadViewDrawsShadowsAndThenBirdsFromTheBack(int seed)
    {
        using World world = Worlds.Empty(seed, view: View.Overhead);
        world.SetLift(0.5);
        Vector2[] corners = [new(-9, -9), new(9, -9), new(9, 9), new(-9, 9)];
        world.AddOutline(corners, options: new SolidOptions { Height = 3 });
        Group pigeons = world.AddGroup("pigeon", new Spawn { Count = 20, IsSeated = true });
        var batch = new SpriteBatch(pigeons, 0);
        batch.Update();
        Expect.Equal(40, batch.Count);
        foreach (AnimalPose pose in pigeons.Poses())
        {
            Expect.Near(1.5, pose.ShadowLift, 1e-3);
            Expect.Near(pose.Position.Z / 2, pose.Lift, 1e-3);
        }
        Expect.That(batch.Quads.Take(20).All(quad => quad.Color.W < 1), "shadows come first");
        float[] order = batch.Quads.Skip(20).Take(20).Select(quad => quad.SortY).ToArray();
        Expect.That(order.SequenceEqual(order.OrderByDescending(y => y)) && order[0] < -9, "they are sorted");
    }

    public static void PlayIsTheSameInEveryKindOfAxesAndMakesNoGarbage(int seed)
    {
        string Played(Axes axes)
        {
            Vector3d At(double x, double y, double z) => In(axes, new Vector3d(x, y, z));
            using World world = Worlds.Empty(seed, axes);
            world.AddBox(axes == Axes.ZUp ? new Vector3d(80, 80, 1) : new Vector3d(80, 1, 80));
            Group pigeons = world.AddGroup("pigeon", new Spawn { Count = 12, At = At(3, 2, 3), Radius = 2 });
            Lure lure = world.AddLure(At(0, 1, 0.5), new LureOptions { Kind = "crumbs", Amount = 5, Range = 200 });
            world.AddMarker(At(9, 8, 2), "hand");
            FoundAnimal[] found = world.FindAnimals(Query.Ball(At(3, 2, 3), 9), new FoundAnimal[3]).ToArray();
            Expect.Equal(3, found.Length);
            Expect.Equal(pigeons.ReadPose(found[0].Animal).Position, found[0].Position);
            world.Hold(found[0].Animal, "hand");
            world.Strike(found[1].Animal, At(0, 1, 2));
            world.Send(found[2].Animal, At(-9, 8, 0.5));
            var isEaten = false;
            for (int frame = 0; frame < 2400; frame++)
            {
                lure.Move(At(0, 1, 0.5));
                world.Step(1.0 / 60);
                foreach (WorldEvent each in world.ReadEvents()) isEaten |= lure.IsSourceOf(each);
            }
            Expect.That(isEaten && lure.Amount == 0, "it is eaten");
            Expect.Near(0.1, pigeons.Poses().Sum(pose => world.Tameness(pose.Id)), 1e-6);
            Expect.Equal(At(9, 8, 2), pigeons.ReadPose(found[0].Animal).Position);
            Expect.Equal(Condition.Struck, pigeons.ReadPose(found[1].Animal).Condition);
            Expect.Equal(found[0].Animal, world.FindAnimals(Query.Ray(At(9, 0, 2), At(0, 20, 0)), found)[0].Animal);
            world.Release(found[0].Animal);
            pigeons.Set("population.count", 30);
            world.AddRegion(At(-20, 0, 5), new RegionOptions { Radius = 15 });
            world.Observer = At(0, 0, 2);
            world.SetSight(At(1, 0, 0), 60);
            world.Run(3);
            Expect.That(pigeons.Count > 25, "more have come");
            var (emitters, ball) = (new Emitter[4], Query.Cone(At(0, 0, 2), At(-1, 0, 0), 50, 90, "pigeon"));
            Expect.Equal(0, Expect.Garbage(_ => Expect.That(
                pigeons.ReadEmitters(emitters)[0].Loudness > 0 && world.FindAnimals(ball, found).Length == 3, "found")));
            return world.StateHash();
        }

        Expect.Equal(Played(Axes.ZUp), Played(Axes.YUp));
        Expect.Equal(Played(Axes.ZUp), Played(Axes.Unity));
    }

    public static void ASolidTurnsAsTheHostsOwnPointsDo(int seed)
    {
        var random = new Random(seed);
        foreach (Axes axes in new[] { Axes.ZUp, Axes.YUp, Axes.Unity })
        {
            using World world = Worlds.Empty(seed, axes);
            var up = (Vector3)In(axes, new Vector3d(0, 0, 1));
            Quaternion Turn() => Quaternion.CreateFromAxisAngle(up, 0.3f + (float)random.NextDouble());

            // A beam that reaches only one way from its origin.
            var (first, second, end) = (Turn(), Turn(), new Vector3(20, 0, 0));
            Solid beam = world.AddCapsule(end / 2, end, 0.05, new SolidOptions { Rotation = first });
            Expect.Near(Vector3.Transform(end, first), world.Perches().OrderBy(each => each.Length()).Last(), 0.7);
            beam.Move(default, second, isJump: true);
            world.Run(0.1);
            Expect.Near(Vector3.Transform(end, second), world.Perches().OrderBy(each => each.Length()).Last(), 0.7);
        }
    }

    public static void PosesAndInstancesFaceTheWayThatAnimalsFly(int seed)
    {
        foreach (Axes axes in new[] { Axes.ZUp, Axes.YUp, Axes.Unity })
        {
            using World world = Worlds.Empty(seed, axes);
            Group flock = world.Flock();
            world.Run(2);
            var (poses, speeds, instances) = (flock.Poses(), new Vector3[20], new AnimalInstance[20]);
            flock.ReadVelocities(speeds);
            flock.ReadInstances(instances);
            var (forward, back) = axes == Axes.ZUp ? (Vector3.UnitX, Vector3.UnitZ) : (Vector3.UnitZ, Vector3.UnitY);
            for (int i = 0; i < poses.Length; i++)
            {
                var (pose, matrix) = (poses[i], instances[i].Transform);
                Vector3 facing = Vector3.Transform(forward, pose.Orientation);
                Vector3 up = Vector3.Transform(back, pose.Orientation);
                Expect.That(Vector3.Dot(facing, Vector3.Normalize(speeds[i])) > 0.9, "it faces its way");
                Expect.That(Vector3.Dot(up, back) > 0, "its back is up");
                Expect.Near(pose.Position + facing * pose.Size, matrix.Apply(Vector3.UnitX), 1e-4);
                Expect.Near(pose.Position + up * pose.Size, matrix.Apply(Vector3.UnitZ), 1e-4);
                Expect.Equal(pose, flock.ReadPose(pose.Id));
            }
        }
    }

    public static void AMirroredMeshKeepsItsInsideAndItsPerches()
    {
        foreach (Vector3 scale in new Vector3[] { new(2, 1, 1), new(-2, 1, 1), new(-2, -1, 1), new(-2, -1, -1) })
        {
            using World world = Worlds.Empty(1, Axes.Unity);
            Shape.Box(new Vector3(1, 0, 0), new Vector3(5, 10, 10), scale).AddTo(world, new SolidOptions());
            Vector3d[] perches = world.Perches();
            Expect.That(perches.All(each => Math.Abs(each.Y - 5) < 0.01), "all perches are on top");
            Expect.Near(scale.X + 5, perches.Max(each => each.X), 0.3);
            Group flock =
                world.AddGroup("starling", new Spawn { Count = 100, At = new Vector3d(scale.X, 0, 0), Radius = 10 });
            foreach (Vector3d each in flock.Positions())
                Expect.That(Math.Abs(each.X - scale.X) > 5 || each.Y * each.Y > 25 || each.Z * each.Z > 25, "it's out");
        }
    }

    public static void ASaveGoesOnBitForBit(int seed)
    {
        using World world = Town(seed, Axes.Unity);
        using World again = World.Open(world.Save(withBodies: false), Axes.Unity, threads: 1);
        Expect.Throws<TeemException>("without its bodies", () => again.Groups[0].GetBody());
        again.AddSpecies(Worlds.Pack);
        foreach (World each in new[] { world, again })
        {
            each.Find<Threat>("cat").Move(each.FindGroup("pigeon").Positions()[0]);
            each.Run(2);
        }
        Expect.Equal(world.StateHash(), again.StateHash());
        Expect.That(
            again.Groups[0].GetBody().Indices.SequenceEqual(world.Groups[0].GetBody().Indices), "the bodies are back");
    }

    public static void ATriggerSwitchesModesAndTellsWhere()
    {
        using World world = Worlds.Empty(1, Axes.Unity);
        Group flock = world.Flock();
        var options =
            new TriggerOptions { Size = new(2, 2, 40), Mode = "cluster", Groups = [flock.Name], By = "observer" };
        Trigger zone = world.AddTrigger(new Vector3d(0, 0, 3), options);
        world.Observer = new Vector3d(0, 15, 0);
        world.Budget = 500;
        Expect.Equal(500L, world.Budget);
        world.Run(0.1);
        Expect.Equal("free", flock.Mode);
        world.Observer = new Vector3d(0, 0, 15);
        world.Step(1 / 60.0);
        WorldEvent entry = world.ReadEvents().ToArray().Single();
        Expect.That(zone.IsSourceOf(entry) && !flock.IsSourceOf(entry), "the event is the trigger's");
        Expect.Equal((EventKind.Entered, new Vector3d(0, 0, 3), "cluster"), (entry.Kind, entry.Position, flock.Mode));
    }

    public static void ChunksLieEastAndNorth()
    {
        foreach (Axes axes in new[] { Axes.ZUp, Axes.YUp, Axes.Unity })
        {
            using World world =
                World.Create(Worlds.Pack, new WorldOptions { Axes = axes, ChunkSize = 500, ChunkSamples = 2 });
            world.AddChunk(1, 2, [0, 10, 40, 50], [Biome.Meadow, Biome.Meadow, Biome.Meadow, Biome.Forest]);
            Expect.Near(5 + 10, world.GroundHeight(In(axes, new Vector3d(750, 1125, double.NaN))), 1e-3);
            Group flock = world.AddGroup("starling");
            Expect.That(flock.PopulateChunk(1, 2) > 0, "the chunk gets birds");
            world.RemoveChunk(1, 2);
            Expect.Equal(0, flock.Count);
        }
    }

    public static void TilesAndOutlinesKeepYUpInAnyAxes()
    {
        foreach (Axes axes in new[] { Axes.ZUp, Axes.YUp, Axes.Unity })
        {
            using World world = Worlds.Empty(1, axes, View.Side);
            world.AddTileGrid([1, 0, 1, 1], 2, 4, new SolidOptions { At = new Vector3d(10, 1, 0) }).Move(new(10, 2, 0));
            var quarterTurn = Quaternion.CreateFromAxisAngle(Vector3.UnitZ, MathF.PI / 2);
            world.AddOutline([new(0, 0), new(3, 0), new(3, 5), new(0, 5)], options: new() { Rotation = quarterTurn });
            world.Run(0.1);
            Vector3d[] perches = world.Perches();
            foreach (Vector3d each in perches) Expect.Near(each.X < 0 ? 3 : each.X < 14 ? 10 : 6, each.Y, 0.01);
            Expect.Equal(3, perches.Select(each => Math.Round(each.Y)).Distinct().Count());
        }
    }

    public static void ACountOfNoneAddsNone()
    {
        using World world = Worlds.Empty();
        Group flock = world.AddGroup("starling", new Spawn { Count = 0 });
        Expect.Equal((0, 0, 0), (flock.AddAnimals(new Spawn { Positions = [] }), flock.Count, flock.Poses().Length));
        Expect.Equal(1, flock.AddAnimals(new Spawn { Positions = [new(1, 2, 3)], Velocities = [new(9, 0, 0)] }));
        Expect.Equal(new Vector3d(1, 2, 3), flock.Positions()[0]);
    }

    public static void TypedSettingsMeanTheSameInEveryCulture()
    {
        var german = (CultureInfo)CultureInfo.InvariantCulture.Clone();
        (german.NumberFormat.NumberDecimalSeparator, german.NumberFormat.NumberGroupSeparator) = (",", ".");
        CultureInfo.CurrentCulture = german;
        using World typed = Worlds.Empty(1, Axes.YUp), coded = Worlds.Empty(1, Axes.ZUp);
        var (one, other) = (typed.Flock(), coded.Flock());
        Setting.Apply(one, "flight.speed", " 12.5");
        other.Set("flight.speed", 12.5);
        Setting.Apply(one, "behaviors.seek.target", "10, 20, 30");
        other.Set("behaviors.seek.target", new Vector3d(10, -30, 20));
        Setting.Apply(one, "behaviors.flee.target", "5, 6");
        other.Set("behaviors.flee.target", [5.0, -6]);
        Setting.Apply(one, "behaviors.follow_path.points", "0, 9, 0, 50, 9, 50");
        other.Set("behaviors.follow_path.points", [new Vector3d(0, 0, 9), new Vector3d(50, -50, 9)]);
        Setting.Apply(one, "spawn.biomes", "meadow, city");
        other.Set("spawn.biomes", "meadow,city");
        typed.Run(1);
        coded.Run(1);
        CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
        Expect.Equal(coded.StateHash(), typed.StateHash());
        Expect.Throws<TeemException>("should be", () => Setting.Apply(one, "flight.speed", "fast"));
    }

    public static void TheListedRangesAreThoseOfTheEngine()
    {
        using World world = Worlds.Empty();
        Group flock = world.Flock(species: "pigeon");
        Setting[] own = Setting.All.Where(
            each => each.Table == flock.Routine && each.Form == SettingForm.Number && each.Most != null).ToArray();
        Expect.That(own.Length > 5 && Setting.All.All(each => each.Description != ""), "settings are described");
        foreach (Setting each in own)
            Expect.Throws<TeemException>("should be", () => flock.Set(each.Path, 2 * each.Most.Value + 1));
    }

    public static void NearAnimalsGetFinerBodies()
    {
        using World world = Worlds.Empty(1, Axes.Unity);
        Vector3d[] places = [new(0, 0, 900), new(0, 0, 2), new(0, 0, 50), new(0, 0, 15), new(0, 0, -2)];
        var batches = new BodyBatches(world.AddGroup("pigeon", new Spawn { Positions = places }), 0);
        float[] Depths(int level) =>
            batches.Instances.Skip(batches.RangeOf(level).First).Take(batches.RangeOf(level).Count)
                .Select(each => each.Transform.Z.W).ToArray();

        batches.Update(Viewpoint.Perspective(Vector3.Zero, 60, 1080));
        var levels = Enumerable.Range(0, batches.Levels).Select(level => string.Join(" ", Depths(level)));
        Expect.Equal("2 15 -2|50|900", string.Join("|", levels));
        batches.Update(Viewpoint.Orthographic(1000, 1080));
        Expect.Equal(5, Depths(batches.Levels - 1).Length);
    }

    /// <summary>A point that is given as east, north and up.</summary>
    private static Vector3d In(Axes axes, Vector3d own) =>
        axes == Axes.ZUp ? own : new Vector3d(own.X, own.Z, axes == Axes.Unity ? own.Y : 0 - own.Y);

    private static (Vector3d, Vector3d) Box(Axes axes, Vector3d low, Vector3d high) => axes == Axes.YUp
        ? (new(low.X, low.Z, -high.Y), new(high.X, high.Z, -low.Y))
        : (In(axes, low), In(axes, high));

    private static World Town(int seed, Axes axes)
    {
        Vector3d At(double east, double north, double up) => In(axes, new Vector3d(east, north, up));

        World world = Worlds.Empty(seed, axes);
        Vector3[] ground = [(Vector3)At(-60, -40, 0), (Vector3)At(90, -40, 2), (Vector3)At(0, 80, 1)];
        world.AddTriangles(ground, axes == Axes.Unity ? [0, 2, 1] : [0, 1, 2], new SolidOptions { IsLevel = true });
        world.AddBox(axes == Axes.ZUp ? new(4, 6, 8) : new(4, 8, 6), new SolidOptions { At = At(5, 7, 4) });
        world.AddCapsule(At(-9, 2, 6), At(-3, 11, 7), 0.1);
        world.AddPlants([(Plant.Conifer, At(12, -9, 1), 6)]);
        world.AddPerches([At(1, 2, 9), At(2, 2, 9)], "wire");
        var (low, high) = Box(axes, new Vector3d(-30, -20, 0), new Vector3d(35, 45, 40));
        world.SetBounds(low, high);
        world.AddGroup("pigeon", new Spawn { Count = 30, At = At(3, 9, double.NaN) })
            .Set("behaviors.seek.target", At(4, 15, 12));
        world.AddThreat(At(3, 14, double.NaN), 5, name: "cat");
        world.Observer = At(0, 10, 2);
        world.Run(1);
        world.Startle(At(3, 9, 10), 30);
        world.Run(2);
        return world;
    }
}
