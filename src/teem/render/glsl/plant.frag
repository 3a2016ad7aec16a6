#ifdef CASTS_SHADOW
void main() {}
#else
#include "foliage.glsl"

in vec4 own_place;
in vec3 outward;
in vec4 coat;
in float facing_eye;

void main() {
    vec3 normal = unit(outward), weight = abs(normal), place = own_place.xyz;
    // The pattern is laid along the axis that the surface faces most.
    bool is_level = weight.z > max(weight.x, weight.y);
    vec3 first = is_level || weight.y > weight.x ? vec3(1.0, 0.0, 0.0) : vec3(0.0, 1.0, 0.0);
    vec3 second = is_level ? vec3(0.0, 1.0, 0.0) : vec3(0.0, 0.0, 1.0);
    float footprint = min(length(dFdx(place)), length(dFdy(place)));
    vec2 laid = vec2(dot(place, first), dot(place, second));
    // From nearby, each spray breaks up into leaves.
    vec4 fine = leaves_at(3.1 * laid, 3.1 * footprint);
    vec4 leaves = (leaves_at(laid + 0.07 * fine.gb, footprint) + 0.9 * fine) * mix(0.15, 1.0, coat.a);
    if (coat.a > 0.9 && is_gap(facing_eye, leaves)) discard;
    normal = unit(normal - 0.7 * (leaves.g * first + leaves.b * second));
    put_plant(dappled(coat.rgb, leaves), normal, own_place.w, gl_FragCoord.w);
}
#endif
