uniform sampler2D skin;  // how much of each pixel the letters cover
uniform vec4 color;

in vec2 place;

out vec4 pixel;

void main() {
    pixel = vec4(color.rgb, 1.0) * color.a * texture(skin, place).r;
}
