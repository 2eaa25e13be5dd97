/* How the system backs memory. */
#pragma once
#include <stddef.h>

#define SW_LARGE_PAGE_BYTES ((size_t)2 << 20)

/* A hint for memory that is about to be filled, which then takes one fault in place of hundreds. */
void sw_prefer_large_pages(void *memory, size_t size);
/* For memory that is about to be filled: one call in place of a fault for each page. Small sizes are left alone. */
void sw_prefault(void *memory, size_t size);
/* For a program's main: the heap grows in large steps and keeps what is freed, which spares threads many calls. */
void sw_prefer_steady_heap(void);
/* The same in larger steps. Past what a short command needs, the first has large pages. That costs up to 2 MB. */
void sw_prefer_large_heap_pages(void);
