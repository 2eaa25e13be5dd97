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

typedef struct {
    char *start;
    size_t size;
} span;

static span large_heap; /* Set once, by a program's main. */

static span whole_pages(char *memory, size_t size, size_t page_bytes)
{
    const size_t skipped = -(uintptr_t)memory % page_bytes;
    return size < skipped ? (span){0} : (span){memory + skipped, (size - skipped) / page_bytes * page_bytes};
}

static void advise(span pages, int advice)
{
    if (pages.size)
        madvise(pages.start, pages.size, advice);
}

void sw_prefer_large_pages(void *memory, size_t size)
{
    if (memory)
        advise(whole_pages(memory, size, SW_LARGE_PAGE_BYTES), MADV_HUGEPAGE);
}

void sw_prefault(void *memory, size_t size)
{
    const uintptr_t at = (uintptr_t)memory, heap = (uintptr_t)large_heap.start;
    /* There it would save no fault, and would keep other threads from mapping while a large page is cleared. */
    const bool is_in_large_heap = at + size > heap && at < heap + large_heap.size;
    if (size >= PREFAULT_MIN_BYTES && !is_in_large_heap)
        advise(whole_pages(memory, size, PAGE_BYTES), MADV_POPULATE_WRITE);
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
    large_heap = whole_pages(start + SMALL_HEAP_BYTES, HEAP_STEP_BYTES - SMALL_HEAP_BYTES, SW_LARGE_PAGE_BYTES);
    advise(large_heap, MADV_HUGEPAGE);
}
