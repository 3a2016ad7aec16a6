// The passes of TeemAnimal.shader for the built-in render pipeline.
#include "UnityCG.cginc"
#include "Lighting.cginc"
#include "AutoLight.cginc"
#include "Teem.hlsl"

float4 _Tint;

struct Varyings
{
    float4 pos : SV_POSITION;
    TeemSurface surface;
#ifdef TEEM_LIT
    SHADOW_COORDS(5)
    UNITY_FOG_COORDS(6)
#endif
};

// Unity's macros read a vertex as `v.vertex`. A draw call that has no mesh has no transform either.
struct Placed
{
    float4 vertex;
};

Varyings Vertex(uint vertexId : SV_VertexID, uint instanceId : SV_InstanceID)
{
    Varyings o;
    o.surface = TeemPose(vertexId, instanceId);
    o.pos = UnityWorldToClipPos(o.surface.position);
#ifdef TEEM_LIT
    Placed v = { float4(o.surface.position, 1) };
    TRANSFER_SHADOW(o)
    UNITY_TRANSFER_FOG(o, o.pos);
#else
    o.pos = UnityApplyLinearShadowBias(o.pos);
#endif
    return o;
}

float4 Fragment(Varyings i, bool isFront : SV_IsFrontFace) : SV_Target
{
    float3 albedo = TeemAlbedo(i.surface, isFront) * _Tint.rgb, normal = TeemNormal(i.surface, isFront);
    float4 color = 0;
#ifdef TEEM_LIT
    float3 lit = TeemLight(i.surface, albedo, normal, _WorldSpaceLightPos0.xyz, _WorldSpaceCameraPos);
    lit = lit * _LightColor0.rgb * SHADOW_ATTENUATION(i) + albedo * ShadeSH9(float4(normal, 1));
    color = float4(TeemWithGlow(i.surface, albedo, lit), 1);
    UNITY_APPLY_FOG(i.fogCoord, color);
#endif
    return color;
}
