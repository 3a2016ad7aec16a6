#version 140
// An animal's coat in the scene's own lights and fog, or in plain daylight if it has no lights.

uniform struct p3d_LightSourceParameters {
    vec4 color;
    vec4 position;
    vec3 spotDirection;
    float spotExponent;
    float spotCosCutoff;
    vec3 attenuation;
} p3d_LightSource[4];
uniform struct p3d_LightModelParameters { vec4 ambient; } p3d_LightModel;
uniform vec4 p3d_ColorScale;
uniform mat4 p3d_ModelViewMatrix;
uniform sampler2D coat_colors, coat_dye;
uniform ivec4 setting;  // y is the number of lights or -1, and z is 1 for linear color
uniform vec4 haze_color;
uniform vec4 haze;  // the fog's mode and density, and where a linear one starts and ends
uniform float gloss;

in vec3 view_place, view_normal;
in vec4 coat_places, plain;
in vec3 dyed;
flat in float glow;
out vec4 p3d_FragColor;

const vec3 SUN = vec3(0.35, -0.45, 0.82), SUNLIGHT = vec3(0.62, 0.6, 0.54);
const vec3 SKYLIGHT = vec3(0.56, 0.59, 0.65), GROUNDLIGHT = vec3(0.44, 0.43, 0.4);

vec3 lit(vec3 color, vec3 normal, vec3 toward, vec3 light) {
    float facing = dot(normal, toward);
    vec3 halfway = toward - normalize(view_place);  // which has no length for a light right behind the animal
    float shine = pow(max(dot(normal, halfway) / max(length(halfway), 1e-9), 0.0), mix(8.0, 60.0, gloss));
    return light * (color * max(facing, -facing * plain.a) + 0.3 * gloss * shine * smoothstep(0.0, 0.1, facing));
}

void main() {
    vec2 place = gl_FrontFacing ? coat_places.xy : coat_places.zw;
    vec4 coat = texture(coat_colors, place);
    vec3 color = clamp(coat.rgb * plain.rgb + texture(coat_dye, place).rgb * dyed, 0.0, 1.0);
    if (coat.a < 0.5) discard;
    if (setting.z == 1) color = pow((color + 0.055) / 1.055, vec3(2.4));
    vec3 normal = view_normal / max(length(view_normal), 1e-9) * (gl_FrontFacing ? 1.0 : -1.0);

    vec3 shown = color * p3d_LightModel.ambient.rgb;
    if (setting.y < 0) {
        mat3 to_view = mat3(p3d_ModelViewMatrix);
        shown = color * mix(GROUNDLIGHT, SKYLIGHT, 0.5 + 0.5 * dot(normal, normalize(to_view[2])));
        shown += lit(color, normal, normalize(to_view * SUN), SUNLIGHT);
    }
    for (int index = 0; index < 4; index++) {
        if (index >= setting.y) break;
        vec3 toward = p3d_LightSource[index].position.xyz - view_place * p3d_LightSource[index].position.w;
        float range = max(length(toward), 1e-9);
        float strength = 1.0 / dot(p3d_LightSource[index].attenuation, vec3(1.0, range, range * range));
        if (p3d_LightSource[index].spotCosCutoff > -1.0) {
            float aim = dot(normalize(p3d_LightSource[index].spotDirection), -toward / range);
            strength *= step(p3d_LightSource[index].spotCosCutoff, aim) * pow(max(aim, 1e-6), p3d_LightSource[index].spotExponent);
        }
        shown += lit(color, normal, toward / range, strength * p3d_LightSource[index].color.rgb);
    }
    shown = shown * max(1.0 - glow, 0.0) + color * glow;
    shown *= p3d_ColorScale.rgb;

    float away = length(view_place);
    float clear = haze.x == 0.0 ? (haze.w - away) / max(haze.w - haze.z, 1e-6) : exp(-pow(haze.y * away, haze.x));
    // Ursina always has a fog, whose color is transparent until a game sets it.
    shown = mix(shown, haze_color.rgb, haze_color.a * clamp(1.0 - clear, 0.0, 1.0));
    p3d_FragColor = vec4(shown, p3d_ColorScale.a);
}
