/* NVIDIA's driver, as far as teem uses it, for a card whose kernels have been translated to C.

   It is compiled against NVIDIA's own header. Its addresses are none of the host's, and every access to them
   is checked, so what would corrupt memory on a real card is an error here. */

#include <cuda.h>
#include <dlfcn.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "ptx.h"

#define ARENA_BYTES (1ull << 36)
#define PAGE 256
#define CONTEXT ((CUcontext)0xC0)
#define NEEDS_CONTEXT if (depth == 0) return CUDA_ERROR_INVALID_CONTEXT; if (failure) return failure

typedef void Kernel(void **parameters, const Thread *thread);

static uint8_t *arena, *is_allocated;
static uint64_t top = PAGE;
static __thread int depth;
static __thread jmp_buf escape;

/* For the tests to read and set. */
uint64_t failure, launches, bytes_in_use, room = ARENA_BYTES;

static int is_valid(uint64_t address, uint64_t size) {
    uint64_t offset = address - GLOBAL_MEMORY;
    if (offset >= top || size > top - offset) return 0;
    for (uint64_t page = offset / PAGE; page * PAGE < offset + size; page++)
        if (!is_allocated[page]) return 0;
    return 1;
}

void *on_host(uint64_t address) { return arena + (address - GLOBAL_MEMORY); }

void fail(const char *what, uint64_t address) {
    if (!failure) fprintf(stderr, "%s: %#lx\n", what, address);
    failure = CUDA_ERROR_ILLEGAL_ADDRESS;
    longjmp(escape, 1);
}

void *at(uint64_t address, unsigned size, int is_global) {
    if (address & (size - 1)) fail("misaligned", address);
    if (!is_global && address >> 56 == OWN_MEMORY >> 56) return (void *)(address - OWN_MEMORY);
    uint64_t offset = address - GLOBAL_MEMORY;
    if (offset >= top || !is_allocated[offset / PAGE]) fail("not on the card", address);
    return arena + offset;
}

static void *reserved(uint64_t size) {
    return mmap(0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

CUresult cuInit(unsigned flags) {
    if (!arena) arena = reserved(ARENA_BYTES), is_allocated = reserved(ARENA_BYTES / PAGE);
    return flags ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int *version) { return *version = 13000, CUDA_SUCCESS; }
CUresult cuDeviceGetCount(int *count) { return *count = 1, arena ? CUDA_SUCCESS : CUDA_ERROR_NOT_INITIALIZED; }
CUresult cuDeviceGet(CUdevice *device, int index) { return *device = 0, index ? CUDA_ERROR_INVALID_DEVICE : CUDA_SUCCESS; }

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute which, CUdevice device) {
    if (which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) return *value = 9, CUDA_SUCCESS;
    if (which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR) return *value = 0, CUDA_SUCCESS;
    return CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) { return *context = CONTEXT, CUDA_SUCCESS; }
CUresult cuCtxPushCurrent(CUcontext context) { return context == CONTEXT ? depth++, CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT; }
CUresult cuCtxPopCurrent(CUcontext *context) { return depth ? depth--, *context = CONTEXT, CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT; }
CUresult cuStreamSynchronize(CUstream stream) { NEEDS_CONTEXT; return CUDA_SUCCESS; }

CUresult cuMemAlloc(CUdeviceptr *address, size_t size) {
    NEEDS_CONTEXT;
    uint64_t pages = (size + PAGE - 1) / PAGE;
    if (!size) return CUDA_ERROR_INVALID_VALUE;
    if (bytes_in_use + pages * PAGE > room) return CUDA_ERROR_OUT_OF_MEMORY;
    /* Addresses are never used again, and a gap follows each allocation. */
    uint64_t start = __atomic_fetch_add(&top, (pages + 1) * PAGE, __ATOMIC_SEQ_CST);
    __atomic_fetch_add(&bytes_in_use, pages * PAGE, __ATOMIC_SEQ_CST);
    memset(is_allocated + start / PAGE, 1, pages);
    memset(arena + start, 0xA5, size);
    return *address = GLOBAL_MEMORY + start, CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr address) {
    NEEDS_CONTEXT;
    uint64_t page = (address - GLOBAL_MEMORY) / PAGE;
    if (!is_valid(address, 1) || address % PAGE || is_allocated[page - 1]) return failure = CUDA_ERROR_INVALID_VALUE;
    for (; is_allocated[page]; page++) is_allocated[page] = 0, __atomic_fetch_sub(&bytes_in_use, PAGE, __ATOMIC_SEQ_CST);
    return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoD(CUdeviceptr target, const void *source, size_t size) {
    NEEDS_CONTEXT;
    if (!is_valid(target, size)) return CUDA_ERROR_INVALID_VALUE;
    return memcpy(on_host(target), source, size), CUDA_SUCCESS;
}

CUresult cuMemcpyDtoH(void *target, CUdeviceptr source, size_t size) {
    NEEDS_CONTEXT;
    if (!is_valid(source, size)) return CUDA_ERROR_INVALID_VALUE;
    return memcpy(target, on_host(source), size), CUDA_SUCCESS;
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr target, CUdeviceptr source, size_t size, CUstream stream) {
    NEEDS_CONTEXT;
    if (stream || !is_valid(target, size) || !is_valid(source, size)) return CUDA_ERROR_INVALID_VALUE;
    return memcpy(on_host(target), on_host(source), size), CUDA_SUCCESS;
}

/* An image is the path of a translated kernel. */
CUresult cuModuleLoadData(CUmodule *module, const void *image) {
    NEEDS_CONTEXT;
    return (*module = dlopen(image, RTLD_NOW)) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_IMAGE;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
    NEEDS_CONTEXT;
    *function = dlsym(module, "kernel");
    return strcmp(name, dlsym(module, "entry")) ? CUDA_ERROR_NOT_FOUND : CUDA_SUCCESS;
}

static void run(Kernel *kernel, void **parameters, Thread thread) {
    if (!setjmp(escape)) kernel(parameters, &thread);
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid, unsigned grid_y, unsigned grid_z, unsigned block,
                        unsigned block_y, unsigned block_z, unsigned shared, CUstream stream, void **parameters,
                        void **extra) {
    NEEDS_CONTEXT;
    if (!grid || !block || block > 1024 || grid_y * grid_z * block_y * block_z != 1 || stream || extra)
        return CUDA_ERROR_INVALID_VALUE;
    /* Blocks race on the host's cores, and come in another order at each launch. */
    uint64_t shift = ++launches * 7919;
#pragma omp parallel for schedule(dynamic) if (grid > 2)
    for (unsigned turn = 0; turn < grid; turn++)
        for (unsigned lane = 0; lane < block; lane++)
            run((Kernel *)function, parameters, (Thread){(lane + shift) % block, block, (turn + shift) % grid, grid});
    return CUDA_SUCCESS;
}

#define OFFER(function) if (!strcmp(name, #function)) *found = (void *)function

CUresult cuGetProcAddress(const char *name, void **found, int version, cuuint64_t flags,
                          CUdriverProcAddressQueryResult *status) {
    *found = 0;
    OFFER(cuInit); OFFER(cuDriverGetVersion); OFFER(cuDeviceGetCount); OFFER(cuDeviceGet);
    OFFER(cuDeviceGetAttribute); OFFER(cuDevicePrimaryCtxRetain); OFFER(cuCtxPushCurrent); OFFER(cuCtxPopCurrent);
    OFFER(cuStreamSynchronize); OFFER(cuMemAlloc); OFFER(cuMemFree); OFFER(cuMemcpyHtoD); OFFER(cuMemcpyDtoH);
    OFFER(cuMemcpyDtoDAsync); OFFER(cuModuleLoadData); OFFER(cuModuleGetFunction); OFFER(cuLaunchKernel);
    return CUDA_SUCCESS;
}
