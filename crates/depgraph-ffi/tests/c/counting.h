// An allocator that counts. It needs _POSIX_C_SOURCE.
#ifndef COUNTING_H
#define COUNTING_H

#include <depgraph.h>

#include "../check.h"

static size_t live_bytes, calls;

static void* allocate(void* user, size_t bytes, size_t alignment) {
    void* block;
    CHECK(user == &calls);
    CHECK(posix_memalign(&block, alignment < sizeof block ? sizeof block : alignment, bytes) == 0);
    __atomic_add_fetch(&live_bytes, bytes, __ATOMIC_RELAXED);
    __atomic_add_fetch(&calls, 1, __ATOMIC_RELAXED);
    return block;
}

static void deallocate(void* user, void* block, size_t bytes, size_t alignment) {
    (void)user, (void)alignment;
    __atomic_sub_fetch(&live_bytes, bytes, __ATOMIC_RELAXED);
    free(block);
}

static const dg_allocator counting = {sizeof counting, &calls, allocate, deallocate};

#endif
