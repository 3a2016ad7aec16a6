// Where one animal is, between two frames of a teem bake. Include animal.gdshaderinc first.

// Each is bytes: a key for each slot, and then that frame's record for each. docs/formats.md has the layout.
uniform highp sampler2D frame_before : filter_nearest, repeat_disable;
uniform highp sampler2D frame_after : filter_nearest, repeat_disable;
uniform vec2 frames_into_span;
uniform float frame_share;
uniform int slots;

struct Key {
    vec3 place;
    vec4 turn;
    vec3 color;
    float size;  // 0 in an empty slot
    float phase;
    float blend;
    ivec2 clips;
    int link;  // 0 is an empty slot, 1 restarts the clip, and 2 or more play on from the frame before
    float beats;  // how many whole ones it plays on for
};

uint word_at(highp sampler2D bytes, int index) {
    uvec4 parts = uvec4(texel_at(bytes, index) * 255.0 + 0.5);
    return parts.x | parts.y << 8u | parts.z << 16u | parts.w << 24u;
}

Key unpacked(highp sampler2D bytes, int slot, float age) {
    int own = 7 * slot;
    int start = 28 * slots + 11 * slot;
    int at = start >> 2;
    uint shift = uint(start & 3) * 8u;
    uvec4 words = uvec4(word_at(bytes, at), word_at(bytes, at + 1), word_at(bytes, at + 2), word_at(bytes, at + 3));
    uvec3 bits = (words.xyz >> uvec3(shift)) | ((words.yzw << uvec3(24u - shift)) << uvec3(8u));
    vec4 line = uintBitsToFloat(
        uvec4(word_at(bytes, own), word_at(bytes, own + 1), word_at(bytes, own + 2), word_at(bytes, own + 3)));
    uvec2 pairs = uvec2(word_at(bytes, own + 4), word_at(bytes, own + 5));
    vec3 drift = vec3((uvec3(pairs.x, pairs.x >> 16u, pairs.y) & uvec3(65535u)) ^ uvec3(32768u)) - 32768.0;
    vec3 offset = vec3(uvec3(bits.y, bits.y >> 11u, bits.y >> 22u | bits.z << 10u) & uvec3(2047u));
    vec3 small = (vec3(uvec3(bits.x >> 20u, bits.x >> 10u, bits.x) & uvec3(1023u)) - 511.0) / 722.663;
    float large = sqrt(max(1.0 - dot(small, small), 0.0));
    uint which = bits.x >> 30u;
    vec4 looks = texel_at(bytes, own + 6);
    Key key;
    key.link = int(bits.z >> 1u & 7u);
    key.beats = float(key.link - 3) + floor(looks.a * 255.0 + 0.5);
    key.place = line.xyz + line.w * (drift * age + offset);
    key.size = key.link == 0 ? 0.0 : exp2(float(pairs.y >> 16u) / 2048.0 - 16.0);
    key.turn = which == 0u ? vec4(large, small) : which == 1u ? vec4(small.x, large, small.yz)
        : which == 2u ? vec4(small.xy, large, small.z) : vec4(small, large);
    key.color = looks.rgb;
    key.clips = ivec2(uvec2(bits.z >> 20u, bits.z >> 16u) & uvec2(15u));
    key.blend = float(bits.z >> 4u & 15u) / 30.0;
    key.phase = (float(bits.z >> 8u & 255u) + 0.5) / 256.0;
    return key;
}

Key animal_in(int slot) {
    Key key = unpacked(frame_before, slot, frames_into_span.x);
    Key next = unpacked(frame_after, slot, frames_into_span.y);
    if (next.link > 0) {
        key.place += (next.place - key.place) * frame_share;
        key.turn = mix(key.turn, dot(key.turn, next.turn) < 0.0 ? -next.turn : next.turn, frame_share);
        bool is_nearer = frame_share >= 0.5;
        if (next.link > 1) {
            key.phase = fract(key.phase + (next.phase - key.phase + next.beats) * frame_share);
        } else if (is_nearer) {
            key.phase = next.phase;
        }
        if (next.link > 1 && key.clips == next.clips) {
            key.blend = mix(key.blend, next.blend, frame_share);
        } else if (key.clips == next.clips.yx) {
            key.blend = mix(key.blend, 1.0 - next.blend, frame_share);
        } else if (is_nearer) {
            key.clips = next.clips;
            key.blend = next.blend;
        }
    }
    key.turn = normalize(key.turn);
    return key;
}

vec3 turned(Key key, vec3 own) {
    return own + 2.0 * cross(key.turn.xyz, cross(key.turn.xyz, own) + key.turn.w * own);
}
