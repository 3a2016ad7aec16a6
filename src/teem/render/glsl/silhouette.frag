flat in float layer;
out float thickness;

void main() {
    thickness = layer;
}
