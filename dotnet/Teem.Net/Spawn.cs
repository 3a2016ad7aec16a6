using Teem.Interop;

namespace Teem;

/// <summary>How many animals to add, and where.</summary>
public sealed unsafe class Spawn
{
    /// <summary>By default, one for each position, or else as many as the species' density gives.</summary>
    public int? Count { get; set; }

    /// <summary>A height of NaN is the species' own. By default they start where it suits them.</summary>
    public Vector3d? At { get; set; }

    /// <summary>They start within this of <see cref="At"/>, in m. By default, room enough.</summary>
    public double Radius { get; set; }

    /// <summary>Their exact places, instead of <see cref="At"/> and <see cref="Radius"/>.</summary>
    public Vector3d[]? Positions { get; set; }

    /// <summary>One for each animal, in m/s. By default they cruise.</summary>
    public Vector3d[]? Velocities { get; set; }

    /// <summary>They start on free perches.</summary>
    public bool IsSeated { get; set; }

    internal delegate long Call(NativeSpawn* spawn);

    // The engine takes a count of 0 for the species' density, so it is never given this one.
    internal bool IsEmpty => (Count ?? Positions?.Length) == 0;

    internal long Pass(AxisMap map, Call call)
    {
        int count = Count ?? Positions?.Length ?? Velocities?.Length ?? 0;
        if (Positions != null) Buffers.CheckLength(Positions.Length, count, nameof(Positions));
        if (Velocities != null) Buffers.CheckLength(Velocities.Length, count, nameof(Velocities));
        Vector3d at = map.ToEngine(At.GetValueOrDefault());
        fixed (Vector3d* positions = map.ToEngine(Positions), velocities = map.ToEngine(Velocities))
        {
            var native = new NativeSpawn
            {
                Count = count,
                At = At.HasValue ? &at.X : null,
                Radius = Radius,
                Positions = (double*)positions,
                Velocities = (double*)velocities,
                IsSeated = IsSeated ? 1 : 0,
            };
            return call(&native);
        }
    }
}
