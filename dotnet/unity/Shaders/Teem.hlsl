// Poses, paints and lights an animal. It uses nothing of any render pipeline, so that all of them can include it.
#ifndef TEEM_INCLUDED
#define TEEM_INCLUDED

#include "TeemColor.hlsl"

// These two are AnimalInstance and BodyVertex of the C# library.
struct TeemInstance
{
    float4 x, y, z;   // The rows of the transform from the body to the world.
    float4 color;
    float4 animation; // The clip, the clip to blend with, the share of that, and the phase.
};

struct TeemVertex
{
    float4 color; // Its alpha is the translucency.
    float4 dye;
    float4 uvs;
};

StructuredBuffer<TeemInstance> _TeemInstances;
StructuredBuffer<TeemVertex> _TeemVertices;
StructuredBuffer<int> _TeemPoses;
float4 _TeemLayout; // The vertices, the poses in a clip, a bit for each clip that plays once, and a unit's meters.
float4 _TeemBatch;  // The first instance, whether there is a coat, and the roughness.
Texture2D _TeemColors;
Texture2D _TeemDye;
SamplerState sampler_TeemColors;

// Pass it from the vertex shader to the fragment shader.
struct TeemSurface
{
    float3 position : TEXCOORD0; // In the world, as is the normal.
    float3 normal : TEXCOORD1;
    centroid float4 paint : TEXCOORD2;
    float4 uvs : TEXCOORD3;
    float3 color : TEXCOORD4;
};

void TeemAddPose(uint pose, uint vertexId, float weight, inout float3 position, inout float3 normal)
{
    uint first = 3 * (pose * (uint)_TeemLayout.x + vertexId);
    int3 both = int3(_TeemPoses[first], _TeemPoses[first + 1], _TeemPoses[first + 2]);
    position += weight * _TeemLayout.w * float3(both >> 16);
    normal += weight * float3((both << 24) >> 24);
}

void TeemAddClip(uint number, float phase, uint vertexId, float weight, inout float3 position, inout float3 normal)
{
    uint poses = (uint)_TeemLayout.y;
    float place = phase * (poses - (((uint)_TeemLayout.z >> number) & 1));
    TeemAddPose(number * poses + (uint)place % poses, vertexId, weight * (1 - frac(place)), position, normal);
    TeemAddPose(number * poses + ((uint)place + 1) % poses, vertexId, weight * frac(place), position, normal);
}

// Give it SV_VertexID and SV_InstanceID.
TeemSurface TeemPose(uint vertexId, uint instanceId)
{
    TeemInstance animal = _TeemInstances[(uint)_TeemBatch.x + instanceId];
    TeemVertex own = _TeemVertices[vertexId];
    float3 position = 0, normal = 0;
    TeemAddClip((uint)animal.animation.x, animal.animation.w, vertexId, 1 - animal.animation.z, position, normal);
    TeemAddClip((uint)animal.animation.y, animal.animation.w, vertexId, animal.animation.z, position, normal);

    float3x3 turn = float3x3(animal.x.xyz, animal.y.xyz, animal.z.xyz);
    TeemSurface surface;
    surface.position = float3(animal.x.w, animal.y.w, animal.z.w) + mul(turn, position);
    surface.normal = normalize(mul(turn, normal) + float3(0, 1e-6, 0));
    surface.paint = own.color + float4(own.dye.rgb * animal.color.rgb, 0);
    surface.uvs = own.uvs;
    surface.color = animal.color.rgb;
    return surface;
}

// Give it SV_IsFrontFace. It discards the holes in a coat.
float3 TeemAlbedo(TeemSurface surface, bool isFront)
{
    float2 uv = isFront ? surface.uvs.xy : surface.uvs.zw;
    float4 coat = _TeemColors.Sample(sampler_TeemColors, uv);
    coat.rgb += _TeemDye.Sample(sampler_TeemColors, uv).rgb * surface.color;
    float4 paint = _TeemBatch.y > 0 ? coat : float4(surface.paint.rgb, 1);
    clip(paint.a - 0.5);
    return TeemFromSrgb(paint.rgb);
}

float3 TeemNormal(TeemSurface surface, bool isFront)
{
    return normalize(surface.normal) * (isFront ? 1 : -1);
}

// One light, which also shines through wings and fins from behind.
float3 TeemLight(TeemSurface surface, float3 albedo, float3 normal, float3 toLight, float3 eye)
{
    float facing = dot(normal, toLight);
    float power = 2 / pow(max(_TeemBatch.z, 0.05), 4);
    float3 halfway = normalize(toLight + normalize(eye - surface.position));
    float shine = 0.04 * (power + 8) / 8 * pow(saturate(dot(normal, halfway)), power);
    return (albedo + shine) * saturate(facing) + albedo * surface.paint.a * saturate(-facing);
}

// The color to show, given that in the scene's light. What a translucency has beyond 1 is light of its own.
float3 TeemWithGlow(TeemSurface surface, float3 albedo, float3 lit)
{
    float glow = max(surface.paint.a - 1, 0);
    return lit * saturate(1 - glow) + albedo * glow;
}

#endif
