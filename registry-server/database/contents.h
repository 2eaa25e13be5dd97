/* What is inside a release's package. The database keeps only a summary: pages read the package itself. */
#pragma once
#include "keys/registry/entry.h"
#include "keys/release.h"

typedef struct {
    sw_release release; /* Its package stays open as long as the arena. */
    sw_file_list files;
    sw_skill *skill;
} release_contents;

/* Checks the package against its signature and against `entry`. `reader` may be NULL. */
SW_MUST_CHECK bool contents_open(int registry_fd, const sw_entry *entry, sw_package_reader *reader, sw_arena *arena,
                                 release_contents *out, sw_error **err);
