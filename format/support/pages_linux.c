/* Linux's transparent huge pages, and the C library's heap. */
#include "format/support/pages.h"
#include <malloc.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { PAGE_BYTES = 4096, PREFAULT_MIN_BYTES = 8 * PAGE_BYTES };
enum {
    HEAP_STEP_BYTES = 4 * SW_LARGE_PAGE_BYTES,
    SMALL_HEAP_BYTES = 64 * PAGE_BYTES, /* So many small pages cost as much as one large one. */
};

static uintptr_t large_heap_start, large_heap_end; /* Set once, by a program's main. */

void sw_prefer_large_pages(void *memory, size_t size)
{
    const size_t skipped = -(uintptr_t)memory % SW_LARGE_PAGE_BYTES;
    if (memory && size >= skipped + SW_LARGE_PAGE_BYTES)
        madvise((char *)memory + skipped, (size - skipped) / SW_LARGE_PAGE_BYTES * SW_LARGE_PAGE_BYTES, MADV_HUGEPAGE);
}

void sw_prefault(void *memory, size_t size)
{
    const size_t skipped = -(uintptr_t)memory % PAGE_BYTES;
    /* There it would save no fault, and would keep other threads from mapping while a large page is cleared. */
    const bool is_in_large_heap = (uintptr_t)memory + size > large_heap_start && (uintptr_t)memory < large_heap_end;
    if (size >= PREFAULT_MIN_BYTES && !is_in_large_heap)
        madvise((char *)memory + skipped, (size - skipped) / PAGE_BYTES * PAGE_BYTES, MADV_POPULATE_WRITE);
}

static void set_heap_step(int bytes)
{
    mallopt(M_TOP_PAD, bytes);
    mallopt(M_MMAP_THRESHOLD, SW_LARGE_PAGE_BYTES);
    mallopt(M_TRIM_THRESHOLD, 2 * bytes);
}

void sw_prefer_steady_heap(void)
{
    set_heap_step(2 * SW_LARGE_PAGE_BYTES);
}

void sw_prefer_large_heap_pages(void)
{
    set_heap_step(HEAP_STEP_BYTES);
    /* A gap, which is never touched, makes the small pages end where a large one can begin. */
    static char *volatile start, *volatile gap;
    start = malloc(1);
    gap = malloc(-((uintptr_t)start + SMALL_HEAP_BYTES) % SW_LARGE_PAGE_BYTES);
    if (!start || !gap)
        return;
    sw_prefer_large_pages(start + SMALL_HEAP_BYTES, HEAP_STEP_BYTES - SMALL_HEAP_BYTES);
    large_heap_start = ((uintptr_t)start + SMALL_HEAP_BYTES + SW_LARGE_PAGE_BYTES - 1) & -SW_LARGE_PAGE_BYTES;
    large_heap_end = ((uintptr_t)start + HEAP_STEP_BYTES) & -SW_LARGE_PAGE_BYTES;
}
