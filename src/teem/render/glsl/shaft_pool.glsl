// Any square of pixels with this side starts its steps at all the different places along a ray.
#ifdef HAS_FINE_DETAIL
const int POOL = 7;
#else
const int POOL = 5;
#endif
