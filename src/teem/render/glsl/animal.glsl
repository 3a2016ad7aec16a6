// What a mesh and an impostor share: the animal's pose, its color, and the light on it.
#include "shadows.glsl"
#include "poses.glsl"

in vec3 own_color;

float sunshine_on_animal() {
    return sunshine_at(offset_and_size.xyz);
}
