/* Linux's transparent huge pages. */
#include "format/support/pages.h"
#include <stdint.h>
#include <sys/mman.h>

void sw_prefer_large_pages(void *memory, size_t size)
{
    const size_t skipped = -(uintptr_t)memory % SW_LARGE_PAGE_BYTES;
    if (memory && size >= skipped + SW_LARGE_PAGE_BYTES)
        madvise((char *)memory + skipped, (size - skipped) / SW_LARGE_PAGE_BYTES * SW_LARGE_PAGE_BYTES, MADV_HUGEPAGE);
}
