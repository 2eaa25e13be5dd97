/* Verifying a whole registry, and making its derived files again from its log and packages. */
#pragma once
#include "registry-server/store/store.h"

typedef struct {
    uint64_t entries, releases;
    uint64_t absent;     /* Packages that a mirror does not carry. */
    sw_strings repaired; /* Paths of files that were missing or wrong. */
    sw_strings damaged;  /* What is wrong with each package that is not sound. These cannot be made again. */
} store_report;

/* A mirror is only verified. Nothing is written unless the log is whole, nor when a package is damaged. */
SW_MUST_CHECK bool store_check(store *registry, store_report *out, sw_error **err);
