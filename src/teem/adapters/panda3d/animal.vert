#version 140
// One vertex of one animal, posed and placed.

uniform mat4 p3d_ModelViewMatrix;
uniform mat4 p3d_ProjectionMatrix;
uniform samplerBuffer animals;  // place and size; orientation; two clips, their blend and the phase; color
uniform samplerBuffer poses;    // a place and a normal for each vertex of each pose of each clip
uniform ivec4 table;            // poses in a clip, vertices, and a bit for each clip that plays once
uniform ivec4 setting;          // x is this body's first animal

in vec4 p3d_Vertex;  // which Panda3D requires, though the poses replace it
in vec4 places;
in vec4 colors_and_translucency;
in vec3 dye;

out vec3 view_place, view_normal;
out vec4 coat_places, plain;
out vec3 dyed;
flat out float glow;

vec3 in_clip(int clip, float phase, int column) {
    float place = phase * float(table.x - ((table.z >> clip) & 1));
    ivec2 rows = clip * table.x + (int(place) + ivec2(0, 1)) % table.x;
    ivec2 texels = 2 * (rows * table.y + gl_VertexID) + column;
    return mix(texelFetch(poses, texels.x).xyz, texelFetch(poses, texels.y).xyz, fract(place));
}

vec3 posed(vec4 motion, vec4 turn, int column) {
    vec3 own = mix(in_clip(int(motion.x), motion.w, column), in_clip(int(motion.y), motion.w, column), motion.z);
    return mat3(p3d_ModelViewMatrix) * (own + 2.0 * cross(turn.xyz, cross(turn.xyz, own) + turn.w * own));
}

void main() {
    int first = 4 * (setting.x + gl_InstanceID);
    vec4 place = texelFetch(animals, first), turn = texelFetch(animals, first + 1);
    vec4 motion = texelFetch(animals, first + 2);
    // The body is added near the camera, so it keeps its shape far from the origin.
    view_place = (p3d_ModelViewMatrix * vec4(place.xyz, p3d_Vertex.w)).xyz + place.w * posed(motion, turn, 0);
    view_normal = posed(motion, turn, 1);
    coat_places = places;
    plain = colors_and_translucency;
    glow = max(colors_and_translucency.a - 1.0, 0.0);  // light of its own
    dyed = dye * texelFetch(animals, first + 3).rgb;
    gl_Position = p3d_ProjectionMatrix * vec4(view_place, 1.0);
}
