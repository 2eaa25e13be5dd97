/* The processes that descend from one. `swpm-sandbox` shares this file, so it uses the C library alone. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* Returns how many it stored in `out`. `ancestor` is not among them. */
size_t sw_family_list(pid_t ancestor, pid_t *out, size_t capacity);
/* The memory that a process holds, with shared pages divided among those that share them. */
uint64_t sw_family_member_bytes(pid_t member);

/* Tells, in a few microseconds, whether a process is the only descendant of its parent. */
typedef struct {
    pid_t parent;
    int parents_children, own_children, own_threads;
} sw_family_watch;

sw_family_watch sw_family_watch_open(pid_t parent, pid_t child);
bool sw_family_watch_is_alone(const sw_family_watch *watch); /* False when it cannot tell. */
void sw_family_watch_close(sw_family_watch *watch);
