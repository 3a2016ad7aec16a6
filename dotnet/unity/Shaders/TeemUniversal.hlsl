// The passes of TeemAnimal.shader for the Universal Render Pipeline.
#include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Core.hlsl"
#include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Lighting.hlsl"
#include "Teem.hlsl"

CBUFFER_START(UnityPerMaterial)
float4 _Tint;
CBUFFER_END

// URP sets these for the light whose shadows are being drawn.
float3 _LightDirection;
float3 _LightPosition;

struct Varyings
{
    float4 pos : SV_POSITION;
    TeemSurface surface;
    float fog : TEXCOORD5;
};

Varyings Vertex(uint vertexId : SV_VertexID, uint instanceId : SV_InstanceID)
{
    Varyings o;
    o.surface = TeemPose(vertexId, instanceId);
    o.pos = TransformWorldToHClip(o.surface.position);
    o.fog = ComputeFogFactor(o.pos.z);
    return o;
}

Varyings ShadowVertex(uint vertexId : SV_VertexID, uint instanceId : SV_InstanceID)
{
    Varyings o = Vertex(vertexId, instanceId);
#ifdef _CASTING_PUNCTUAL_LIGHT_SHADOW
    float3 toLight = normalize(_LightPosition - o.surface.position);
#else
    float3 toLight = _LightDirection;
#endif
    // A wing has two sides, and the bias must move it away from the light.
    float3 normal = faceforward(o.surface.normal, -toLight, o.surface.normal);
    o.pos = TransformWorldToHClip(ApplyShadowBias(o.surface.position, normal, toLight));
    // An animal between the light and its near plane still casts a shadow.
#if UNITY_REVERSED_Z
    o.pos.z = min(o.pos.z, o.pos.w * UNITY_NEAR_CLIP_VALUE);
#else
    o.pos.z = max(o.pos.z, o.pos.w * UNITY_NEAR_CLIP_VALUE);
#endif
    return o;
}

float4 LitFragment(Varyings i, bool isFront : SV_IsFrontFace) : SV_Target
{
    float3 albedo = TeemAlbedo(i.surface, isFront) * _Tint.rgb, normal = TeemNormal(i.surface, isFront);
    Light sun = GetMainLight(TransformWorldToShadowCoord(i.surface.position));
    float shadow = lerp(sun.shadowAttenuation, 1, GetMainLightShadowFade(i.surface.position));
    float3 lit = TeemLight(i.surface, albedo, normal, sun.direction, GetCameraPositionWS()) * sun.color * shadow;
    return float4(MixFog(TeemWithGlow(i.surface, albedo, lit + albedo * SampleSH(normal)), i.fog), 1);
}

float4 DepthFragment(Varyings i, bool isFront : SV_IsFrontFace) : SV_Target
{
    TeemAlbedo(i.surface, isFront);
    return i.pos.z;
}

float4 NormalFragment(Varyings i, bool isFront : SV_IsFrontFace) : SV_Target
{
    TeemAlbedo(i.surface, isFront);
    return float4(TeemNormal(i.surface, isFront), 0);
}
