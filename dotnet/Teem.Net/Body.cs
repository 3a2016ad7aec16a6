using System.Numerics;
using Teem.Interop;

namespace Teem;

/// <summary>
/// One level of detail of a body, in every pose of every clip. It faces its own +X with +Z up, whatever the world's
/// axes. An animal shows <c>Colors + Dye * its color</c>.
/// </summary>
public sealed unsafe class Body
{
    internal Body(in NativeBody own, bool isMirrored)
    {
        var (numbers, texels) = (3 * own.Clips * own.Poses * own.Vertices, own.CoatRows * own.CoatColumns);
        (Levels, Poses, Step, Gloss) = (own.Levels, own.Poses, own.Step, own.Gloss);
        (CoatRows, CoatColumns) = (own.CoatRows, own.CoatColumns);
        PlaysOnce = Buffers.Copy<bool>(own.PlaysOnce, own.Clips);
        Positions = Buffers.Copy<short>(own.Positions, numbers);
        Normals = Buffers.Copy<sbyte>(own.Normals, numbers);
        Indices = Buffers.Copy<int>(own.Indices, 3 * own.Triangles);
        Colors = Buffers.Copy<Vector3>(own.Colors, own.Vertices);
        Dye = Buffers.Copy<Vector3>(own.Dye, own.Vertices);
        Translucency = own.Translucency == null
            ? new float[own.Vertices]
            : Buffers.Copy<float>(own.Translucency, own.Vertices);
        Uvs = Buffers.Copy<Vector2>(own.Uvs, own.Vertices);
        BackUvs = Buffers.Copy<Vector2>(own.BackUvs, own.Vertices);
        CoatColors = Buffers.Copy<byte>(own.CoatColors, 4 * texels);
        CoatDye = Buffers.Copy<byte>(own.CoatDye, 3 * texels);
        if (isMirrored) Winding.Reverse<int>(Indices);
    }

    /// <summary>How many levels of detail there are.</summary>
    public int Levels { get; }

    /// <summary>In each clip. Pose i of n is at the phase i / n, or i / (n − 1) in a clip that plays once.</summary>
    public int Poses { get; }

    public int Vertices => Colors.Length;

    /// <summary>The meters that one unit of <see cref="Positions"/> stands for.</summary>
    public float Step { get; }

    /// <summary>From 0, matte, to 1, like a fish's scales.</summary>
    public float Gloss { get; }

    /// <summary>One for each clip.</summary>
    public bool[] PlaysOnce { get; }

    /// <summary>[clip][pose][vertex][3]</summary>
    public short[] Positions { get; }

    /// <summary>[clip][pose][vertex][3], in 127ths. Draw both sides of a wing.</summary>
    public sbyte[] Normals { get; }

    /// <summary>Three for each triangle, counterclockwise, or in Unity's axes clockwise.</summary>
    public int[] Indices { get; }

    /// <summary>In sRGB, for each vertex. They sum up the coat.</summary>
    public Vector3[] Colors { get; }

    public Vector3[] Dye { get; }

    /// <summary>
    /// The share of light from behind that shines through, for each vertex. Above 1, the vertex emits its own
    /// color with a strength of this less 1.
    /// </summary>
    public float[] Translucency { get; }

    /// <summary>Places on the coat, from its top left.</summary>
    public Vector2[] Uvs { get; }

    /// <summary>Those for a triangle's back.</summary>
    public Vector2[] BackUvs { get; }

    /// <summary>It is 0 for a body with no texture.</summary>
    public int CoatRows { get; }

    public int CoatColumns { get; }

    /// <summary>[row][column][4] in sRGB. Alpha under a half is a hole.</summary>
    public byte[] CoatColors { get; }

    /// <summary>[row][column][3]</summary>
    public byte[] CoatDye { get; }
}
