/* How the system backs memory. */
#pragma once
#include <stddef.h>

#define SW_LARGE_PAGE_BYTES ((size_t)2 << 20)

/* A hint for memory that is about to be filled, which then takes one fault in place of hundreds. */
void sw_prefer_large_pages(void *memory, size_t size);
/* For memory that is about to be filled: one call in place of a fault for each page. Small sizes are left alone. */
void sw_prefault(void *memory, size_t size);
/* For a program's main: the heap grows in large steps and keeps what is freed, which spares threads many calls. Past
 * what a short command needs, its first step has large pages. */
void sw_prefer_steady_heap(void);
