/* Looks in a skill's text for the few patterns that have harmed people. Finding nothing does not make it safe. */
#pragma once
#include "format/tree.h"
#include <pthread.h>

enum { SW_SCAN_MAX_PER_RULE = 3 }; /* Findings of one rule in one piece of a file. */

typedef struct {
    const char *rule;    /* "download-to-shell" */
    const char *message; /* "runs a download without anyone reading it" */
    const char *path;
    size_t line;
    const char *excerpt; /* One short line, safe for a terminal. */
    bool secret;         /* A key that must not be published. Its excerpt is empty. */
} sw_scan_finding;
typedef SW_VEC(sw_scan_finding) sw_scan_findings;

/* Adds to *out. A binary file is passed over. */
void sw_scan_text(const char *path, sw_str text, size_t first_line, sw_arena *arena, sw_scan_findings *out);

/* For sw_tree_pass_options.inspect, with a collector as its `user`. Threads may share one, if nothing
 * else uses its arena meanwhile. */
typedef struct {
    sw_arena *arena;
    sw_scan_findings findings;
    pthread_mutex_t lock;
} sw_scan_collector;
#define SW_SCAN_COLLECTOR(in_arena) ((sw_scan_collector){.arena = (in_arena), .lock = PTHREAD_MUTEX_INITIALIZER})

void sw_scan_piece(void *collector, const char *path, sw_str text, size_t first_line);

/* "scripts/setup.sh:12 runs a download without anyone reading it: `curl ... | sh`" */
char *sw_scan_finding_text(sw_arena *arena, const sw_scan_finding *finding);

void sw_scan_prepare(void); /* Optional: does now what the first scan would. */
