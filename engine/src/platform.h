/* What the engine needs of a processor and an operating system. */
#ifndef TEEM_PLATFORM_H
#define TEEM_PLATFORM_H

#include <stdint.h>

/* A host may have set the processor to flush tiny numbers to zero, or to trap, which would change results.
 * This sets the standard mode, and returns what `teem_restore_floats` takes. */
uint64_t teem_standard_floats(void);
void teem_restore_floats(uint64_t mode);

int teem_cores(void);

/* The functions of `Threading` in workers.py, in its order. They are zeros where there are no threads. */
#define TEEM_THREAD_FUNCTIONS 6
void teem_thread_functions(int64_t *functions);

#endif
