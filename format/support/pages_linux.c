/* Linux's transparent huge pages, and the C library's heap. */
#include "format/support/pages.h"
#include <malloc.h>
#include <stdint.h>
#include <sys/mman.h>

enum { PAGE_BYTES = 4096, PREFAULT_MIN_BYTES = 8 * PAGE_BYTES };

void sw_prefer_large_pages(void *memory, size_t size)
{
    const size_t skipped = -(uintptr_t)memory % SW_LARGE_PAGE_BYTES;
    if (memory && size >= skipped + SW_LARGE_PAGE_BYTES)
        madvise((char *)memory + skipped, (size - skipped) / SW_LARGE_PAGE_BYTES * SW_LARGE_PAGE_BYTES, MADV_HUGEPAGE);
}

void sw_prefault(void *memory, size_t size)
{
    const size_t skipped = -(uintptr_t)memory % PAGE_BYTES;
    if (size >= PREFAULT_MIN_BYTES)
        madvise((char *)memory + skipped, (size - skipped) / PAGE_BYTES * PAGE_BYTES, MADV_POPULATE_WRITE);
}

void sw_prefer_steady_heap(void)
{
    mallopt(M_TOP_PAD, 2 * SW_LARGE_PAGE_BYTES);
    mallopt(M_MMAP_THRESHOLD, SW_LARGE_PAGE_BYTES);
    mallopt(M_TRIM_THRESHOLD, 4 * SW_LARGE_PAGE_BYTES);
}
