using System;
using System.Numerics;
using Teem.Interop;

namespace Teem;

// Turns the host's axes into teem's and back, by swapping and negating, which loses no bit.
internal sealed class AxisMap
{
    private readonly bool _swapsYAndZ, _negatesHostZ;
    private readonly Quaternion _fromHostBody = Quaternion.Identity;

    public AxisMap(Axes axes, View view)
    {
        _swapsYAndZ = axes != Axes.ZUp && view == View.ThreeD;
        _negatesHostZ = axes == (view == View.ThreeD ? Axes.YUp : Axes.Unity);
        IsMirrored = axes == Axes.Unity;
        Vector3d x = ToHost(new Vector3d(1, 0, 0)), y = ToHost(new Vector3d(0, 1, 0));
        Vector3d z = ToHost(new Vector3d(0, 0, 1));
        MatrixToHost = [x.X, y.X, z.X, 0, x.Y, y.Y, z.Y, 0, x.Z, y.Z, z.Z, 0];
        if (axes != Axes.ZUp) _fromHostBody = Facing((Vector3)x, (Vector3)z);
    }

    /// <summary>Whether the host has the other hand, which reverses triangles and turns.</summary>
    public bool IsMirrored { get; }

    /// <summary>Three rows of four.</summary>
    public double[] MatrixToHost { get; }

    public Vector3d ToEngine(Vector3d point) =>
        _swapsYAndZ ? new(point.X, Signed(point.Z), point.Y) : new(point.X, point.Y, Signed(point.Z));

    public Vector3d ToHost(Vector3d point) =>
        _swapsYAndZ ? new(point.X, point.Z, Signed(point.Y)) : new(point.X, point.Y, Signed(point.Z));

    public Vector3d[] ToEngine(ReadOnlySpan<Vector3d> points)
    {
        var turned = new Vector3d[points.Length];
        ToEngine(points, turned);
        return turned;
    }

    public void ToEngine(ReadOnlySpan<Vector3d> points, Span<Vector3d> turned)
    {
        for (int i = 0; i < points.Length; i++) turned[i] = ToEngine(points.Items()[i]);
    }

    public Span<Vector3d> ToHost(Span<Vector3d> points)
    {
        foreach (ref Vector3d point in points) point = ToHost(point);
        return points;
    }

    /// <summary>The host's point with no height, from its other two coordinates.</summary>
    public Vector3d OnMap(double x, double other) =>
        _swapsYAndZ ? new(x, double.NaN, other) : new(x, other, double.NaN);

    /// <summary>The sides of a box, which keep their signs so that the engine can refuse a negative one.</summary>
    public Vector3d SizeToEngine(Vector3d size) => _swapsYAndZ ? new(size.X, size.Z, size.Y) : size;

    /// <summary>A box's low and high corners, which trade places along an axis that is negated.</summary>
    public (Vector3d Low, Vector3d High) BoxToEngine(Vector3d low, Vector3d high) =>
        _negatesHostZ
            ? (ToEngine(new Vector3d(low.X, low.Y, high.Z)), ToEngine(new Vector3d(high.X, high.Y, low.Z)))
            : (ToEngine(low), ToEngine(high));

    public (Vector3d Low, Vector3d High) BoxToHost(Vector3d low, Vector3d high)
    {
        (low, high) = (ToHost(low), ToHost(high));
        return _negatesHostZ ? (new(low.X, low.Y, high.Z), new(high.X, high.Y, low.Z)) : (low, high);
    }

    public Quaternion ToEngine(Quaternion turn) => Turned(ToEngine(new Vector3d(turn.X, turn.Y, turn.Z)), turn.W);

    public void ToHost(ref AnimalPose pose)
    {
        Quaternion own = pose.Orientation;
        pose.Position = ToHost(pose.Position);
        pose.Orientation = Turned(ToHost(new Vector3d(own.X, own.Y, own.Z)), own.W) * _fromHostBody;
    }

    // A subtraction, since negating 0 gives −0, which has another hash.
    private double Signed(double value) => _negatesHostZ ? 0 - value : value;

    private Quaternion Turned(Vector3d axis, float w) => new((Vector3)axis * (IsMirrored ? -1 : 1), w);

    // The rotation that takes +Z and +Y to these.
    private static Quaternion Facing(Vector3 forward, Vector3 up) =>
        Quaternion.CreateFromRotationMatrix(Matrix4x4.CreateWorld(Vector3.Zero, -forward, up));
}
