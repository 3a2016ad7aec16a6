using System;
using System.Linq;
using Teem.Interop;

namespace Teem;

/// <summary>A habitat, its animals and a clock. Calls from several threads take turns.</summary>
public sealed unsafe partial class World : IDisposable
{
    // An event's buffer is seldom outgrown in a frame if it starts with this much room.
    private const int UsualEvents = 256;

    private WorldEvent[] _events = new WorldEvent[UsualEvents];
    private Vector3d? _observer;

    private World(Engine engine, Axes axes)
    {
        (Engine, Axes, View) = (engine, axes, (View)engine.WorldView());
        Map = new AxisMap(axes, View);
        Groups = new(Enumerable.Range(0, engine.GroupCount()).Select(i => new Group(this, engine.GroupAt(i))));
    }

    /// <summary>The release of teem, such as "1.2.0".</summary>
    public static string Version => FromPython.Version;

    public Axes Axes { get; }

    public View View { get; }

    public bool IsDisposed => Engine.IsClosed;

    public double TickRate => Engine.TickRate();

    /// <summary>The ticks so far.</summary>
    public long Tick => Engine.Tick();

    /// <summary>The seconds at the last tick.</summary>
    public double Time => Engine.Time();

    /// <summary>From 0 to 24. It throws until <see cref="SetDay"/> or the pack gives the world a day.</summary>
    public double Hour => Engine.Hour();

    /// <summary>In the order added.</summary>
    public GroupList Groups { get; private set; }

    /// <summary>Where the player or the camera was last said to be. Far from it, animals slow and sleep.</summary>
    public Vector3d? Observer
    {
        get => _observer;
        set
        {
            Vector3d at = Map.ToEngine(value.GetValueOrDefault());
            Engine.SetObserver(value.HasValue ? &at.X : null);
            _observer = value;
        }
    }

    /// <summary>
    /// A tick does no more work than this many animals at the full rate, or with 0 has no limit. Animals that are far
    /// from the observer or out of its sight give way.
    /// </summary>
    public long Budget
    {
        get => Engine.Budget();
        set => Engine.SetBudget(value);
    }

    internal Engine Engine { get; }

    internal AxisMap Map { get; }

    /// <summary>Opens the world in a pack or a save. Neither holds the axes, so give those each time.</summary>
    public static World Open(ReadOnlySpan<byte> pack, Axes axes = Axes.ZUp, int threads = 0) =>
        Start(pack, null, axes, threads);

    /// <summary>Makes an empty world that has a pack's species.</summary>
    public static World Create(ReadOnlySpan<byte> pack, WorldOptions? options = null)
    {
        options ??= new WorldOptions();
        var def = new NativeWorldDef
        {
            Seed = options.Seed,
            View = options.View,
            TickRate = options.TickRate,
            ViewDistance = options.ViewDistance,
            ChunkSize = options.ChunkSize,
            ChunkSamples = options.ChunkSamples,
        };
        return Start(pack, &def, options.Axes, options.Threads);
    }

    /// <summary>Frees the engine's memory and threads, once any call on another thread has returned.</summary>
    public void Dispose()
    {
        lock (Engine.Gate) Engine.Dispose();
    }

    /// <summary>
    /// Runs the whole ticks that a frame pays for, and carries the rest over. It catches up 0.25 s at most.
    /// </summary>
    public void Step(double seconds) => Engine.Step(seconds);

    /// <summary>What the last step did, in order of time. The span is good until the next such call.</summary>
    public Span<WorldEvent> ReadEvents()
    {
        lock (Engine.Gate)
        {
            Span<WorldEvent> events = Buffers.Take(ref _events, (int)Engine.EventCount());
            fixed (WorldEvent* room = events) Engine.ReadEvents(room, events.Length);
            foreach (ref WorldEvent each in events) each.Position = Map.ToHost(each.Position);
            return events;
        }
    }

    /// <summary>A digest of the state, which is the same on every platform and in Python.</summary>
    public string StateHash() => Engine.StateHash();

    /// <summary>
    /// The world as a pack. Without bodies it is much smaller, and <see cref="AddSpecies"/> brings them back.
    /// </summary>
    public byte[] Save(bool withBodies = true)
    {
        lock (Engine.Gate)
        {
            long size;
            void* pack = Engine.Save(withBodies ? 1 : 0, &size);
            return Buffers.Copy<byte>(pack, checked((int)size));
        }
    }

    /// <summary>The names that <see cref="AddGroup"/> takes.</summary>
    public string[] SpeciesNames() =>
        Enumerable.Range(0, Engine.SpeciesCount()).Select(Engine.SpeciesName).Distinct().ToArray();

    /// <summary>Takes in another pack's species, which then come first among those of one name.</summary>
    public void AddSpecies(ReadOnlySpan<byte> pack)
    {
        fixed (byte* bytes = pack.Items()) Engine.AddSpecies(bytes, (UIntPtr)pack.Length);
    }

    /// <summary>Without a spawn the group is empty, and without a name it has that of its species.</summary>
    public Group AddGroup(string species, Spawn? spawn = null, string? name = null)
    {
        lock (Engine.Gate)
        {
            long id = spawn == null || spawn.IsEmpty
                ? Engine.AddGroup(species, name, null)
                : spawn.Pass(Map, native => Engine.AddGroup(species, name, native));
            var group = new Group(this, (int)id);
            Groups = new(Groups.Append(group));
            return group;
        }
    }

    /// <summary>The group of that name, or null.</summary>
    public Group? FindGroup(string name)
    {
        foreach (Group group in Groups)
            if (group.Name == name) return group;
        return null;
    }

    /// <summary>Changes "wind.speed", "current.direction" and so on.</summary>
    public void Set(string path, double value) => Engine.SetNumber(Engine.WholeWorld, path, value);

    /// <summary>With no values, it calms the "wind" or the "current".</summary>
    public void Set(string path, ReadOnlySpan<double> values)
    {
        fixed (double* numbers = values.Items()) Engine.SetNumbers(Engine.WholeWorld, path, numbers, values.Length);
    }

    public double Get(string path) => Engine.GetNumber(Engine.WholeWorld, path);

    /// <summary>
    /// Sets the hour, from 0 to 24, and the seconds that a whole day takes. Animals then keep their hours.
    /// </summary>
    public void SetDay(double hour, double length = 86400) => Engine.SetDay(hour, length);

    internal void Remove(Group group)
    {
        lock (Engine.Gate)
        {
            Engine.RemoveGroup(group.Id);
            Groups = new(Groups.Where(each => each != group));
        }
    }

    private static World Start(ReadOnlySpan<byte> pack, NativeWorldDef* def, Axes axes, int threads)
    {
        if (!Enum.IsDefined(typeof(Axes), axes)) throw new ArgumentOutOfRangeException(nameof(axes));
        return new World(Engine.Open(pack, def, threads), axes);
    }
}
