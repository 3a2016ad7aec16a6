uniform sampler2D backdrop;

in vec2 picture_place;
out vec4 pixel;

void main() {
    pixel = textureLod(backdrop, picture_place, 0.0);
}
