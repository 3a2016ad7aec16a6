#ifndef HAS_UNIT
#define HAS_UNIT
// As `normalize`, which is undefined for a vector of no length. This leaves such a one as it is.
vec3 unit(vec3 way) {
    return way * inversesqrt(max(dot(way, way), 1e-36));
}
#endif
