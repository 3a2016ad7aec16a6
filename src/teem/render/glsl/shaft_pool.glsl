// Any square of pixels with this side starts its steps at all the different places along a ray.
#ifdef HAS_FINERY
const int POOL = 7;
#else
const int POOL = 5;
#endif
