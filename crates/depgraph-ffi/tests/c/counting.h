// An allocator that counts.
#ifndef COUNTING_H
#define COUNTING_H

#include <depgraph.h>
#include <string.h>

#include "../check.h"

static size_t live_bytes, calls;

// What malloc gave is kept just before the aligned block.
static void* allocate(void* user, size_t bytes, size_t alignment) {
    char* whole = (char*)malloc(sizeof whole + alignment + bytes);
    CHECK(user == &calls && whole);
    char* block = whole + sizeof whole;
    block += -(uintptr_t)block & (alignment - 1);
    memcpy(block - sizeof whole, &whole, sizeof whole);
    __atomic_add_fetch(&live_bytes, bytes, __ATOMIC_RELAXED);
    __atomic_add_fetch(&calls, 1, __ATOMIC_RELAXED);
    return block;
}

static void deallocate(void* user, void* block, size_t bytes, size_t alignment) {
    char* whole;
    (void)user, (void)alignment;
    memcpy(&whole, (char*)block - sizeof whole, sizeof whole);
    __atomic_sub_fetch(&live_bytes, bytes, __ATOMIC_RELAXED);
    free(whole);
}

static const dg_allocator counting = {sizeof counting, &calls, allocate, deallocate};

#endif
