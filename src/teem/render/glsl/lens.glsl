// An offset is a place in meters from the eye, along the world's axes.
uniform mat4 to_clip;
uniform mat3 to_ray;
uniform mat3 view_axes;  // columns: right, up and forward
uniform float pixel_angle;
uniform vec2 picture_size;
uniform float eye_height;
