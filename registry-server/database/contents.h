/* What is inside a release's package. The database keeps only a summary: pages read the package itself. */
#pragma once
#include "keys/registry/entry.h"
#include "keys/release.h"
#include "registry-server/database/database.h"

/* The contents of a larger release are kept in a note, so that its pages need not inflate it each time. */
#define CONTENTS_NOTED_ABOVE_BYTES SW_MIB

typedef struct {
    sw_release release; /* Its package stays open as long as the arena. Read the files through contents_open_tree. */
    sw_file_list files;
    sw_skill *skill;
} release_contents;

/* Checks the package against its signature and against `entry`. `reader` may be NULL. */
SW_MUST_CHECK bool contents_open(const database *db, const sw_entry *entry, sw_package_reader *reader, sw_arena *arena,
                                 release_contents *out, sw_error **err);
SW_MUST_CHECK bool contents_open_tree(const release_contents *contents, sw_arena *arena, sw_tree **out, sw_error **err);
