uniform sampler2D backdrop;

in vec2 picture_place;
out vec4 pixel;

void main() {
    vec2 tap = vec2(1.2, 0.5) / vec2(textureSize(backdrop, 0)), other = vec2(-0.5, 1.2) / vec2(textureSize(backdrop, 0));
    pixel = textureLod(backdrop, picture_place + tap, 0.0) + textureLod(backdrop, picture_place - tap, 0.0);
    pixel += textureLod(backdrop, picture_place + other, 0.0) + textureLod(backdrop, picture_place - other, 0.0);
    pixel *= 0.25;
}
