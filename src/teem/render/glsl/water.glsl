// The look of water: ripples, what they reflect, and the bed beneath.
uniform vec2 to_ripples[3];  // complex numbers, which turn and scale
uniform vec2 eye_in_ripples[3];
uniform float ripple_level[3];
uniform int reflection_steps;

const vec3 DEEP_WATER = vec3(0.010, 0.050, 0.075);
const vec3 MURK = vec3(0.62, 0.25, 0.24);  // per meter
const float REFRACTION = 0.75;

// One layer of ripples: its slopes, and unrelated patches.
vec3 ripples(int index, vec2 place, float footprint) {
    vec2 turn = to_ripples[index];
    mat2 to_pattern = mat2(turn.x, turn.y, -turn.y, turn.x);
    float level = max(footprint + ripple_level[index], 0.7);
    vec4 texel = 2.0 * textureLod(noise, eye_in_ripples[index] + to_pattern * place, level) - 1.0;
    return vec3(texel.gb * to_pattern / length(turn), texel.a);
}

// A place on the screen from 0 to 1, and a nearness, which is linear along any ray.
vec3 on_screen(vec4 clip) {
    return vec3(0.5 + 0.5 * clip.xy / clip.w, 1.0 / clip.w);
}

// What the picture itself shows along a reflected ray, over the sky.
// The shore is looked up by a calmer ray, or its hard outlines would break into sparkles.
vec3 reflection(vec3 offset, vec3 mirrored) {
    vec3 light = with_clouds(sky_light(mirrored), mirrored);
    vec3 ray = mix(normalize(offset) * vec3(1.0, 1.0, -1.0), mirrored, 0.3);
    vec3 start = on_screen(to_clip * vec4(offset, 1.0));
    vec4 far = to_clip * vec4(ray, 0.0);
    if (far.w < 0.2) return light;
    vec3 way = vec3(on_screen(far).xy, 0.0) - start;
    float before = 0.0, after = -1.0;
    for (int count = 1; count <= reflection_steps; count++) {
        float share = (float(count) - 0.02) / float(reflection_steps);
        vec3 here = start + share * way;
        float there = textureLod(nearness, here.xy, 0.0).r;
        if (there > here.z && there < start.z) {
            after = share;
            break;
        }
        before = share;
    }
    if (after < 0.0) return light;
    for (int count = 0; count < 3; count++) {
        float share = 0.5 * (before + after);
        vec3 here = start + share * way;
        if (textureLod(nearness, here.xy, 0.0).r > here.z) after = share;
        else before = share;
    }
    vec2 place = start.xy + after * way.xy;
    Surface seen = surface_at(clamp(place, 0.0, 1.0));
    vec3 lit = seen_through_air(lit_surface(seen, 0.65 * sunshine_past_hills(seen.offset)), seen.offset, 0.0);
    return mix(light, lit, smoothstep(0.0, 0.04, place.y));
}

vec3 water_light(vec3 offset, Surface bed, float sunny) {
    float range = length(offset);
    vec3 ray = offset / range;
    float footprint = log2(range * pixel_angle) - 0.6 * log2(max(abs(ray.z), 0.01));
    vec3 swell = ripples(2, offset.xy, footprint);
    // Gusts roughen some patches and leave others calm.
    float wind = 0.35 + 0.65 * smoothstep(-0.4, 0.5, swell.z);
    vec2 slope = wind * 0.06 * (ripples(0, offset.xy, footprint).xy + ripples(1, offset.xy, footprint).xy);
    vec3 normal = normalize(vec3(-slope - 0.02 * swell.xy, 1.0));
    vec3 mirrored = reflect(ray, normal);
    mirrored.z = abs(mirrored.z);
    float grazing = 1.0 - clamp(-dot(ray, normal), 0.0, 1.0);
    float fresnel = 0.04 + 0.8 * grazing * grazing * grazing * grazing;

    float depth = max(offset.z - bed.offset.z, 0.0);
    float path = depth * (1.0 + inversesqrt(1.0 - REFRACTION * REFRACTION * (1.0 - ray.z * ray.z)));
    vec3 body = DEEP_WATER * (1.5 * skylight + sunlight * max(sun.z, 0.0) * (0.5 + 0.5 * sunny));
    vec3 below = mix(body, lit_surface(bed, sunny) * (1.0 + 2.5 * slope.x), exp(-0.5 * path * MURK) * 0.8);

    // Far ripples are finer than a pixel, and spread the glint instead of breaking it up.
    float spread = mix(0.0006, 0.012, smoothstep(-3.0, 2.0, footprint));
    float glint = exp((dot(mirrored, sun) - 1.0) / spread) * 0.05 / (spread + 0.004);
    vec3 light = mix(below, reflection(offset, mirrored) + glint * sunny * sunlight, fresnel);
    // The last few centimeters are only wet ground, which also smooths the shore's outline.
    return mix(0.8 * lit_surface(bed, sunny), light, smoothstep(0.0, 0.04 + 0.15 * range * pixel_angle, depth));
}
