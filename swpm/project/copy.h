/* Compares a copy on disk with what it should hold. Safe on several threads, each with its own arena. */
#pragma once
#include "swpm/project/details.h"

const char *sw_copy_folder(const sw_project *project, const sw_copy *copy, sw_arena *arena); /* Absolute. */
sw_str sw_copy_parent(const sw_copy *copy);                              /* Its path without the last part, or ".". */
const char *sw_copy_paths(const sw_record *record, const sw_copy *copy); /* For its fingerprint. */
/* What it should hold, given the skill's own files. */
sw_file_list sw_copy_files(const sw_copy *copy, const sw_file_list *skill_files, sw_arena *arena);

/* Hashes all that is in a folder, links too, but for Python's bytecode. */
SW_MUST_CHECK bool sw_folder_files(const char *folder, sw_arena *arena, sw_file_list *out, sw_error **err);
bool sw_files_have_content(const sw_file_list *files, const char *content);

typedef enum {
    SW_COPY_INTACT,
    SW_COPY_ABSENT,     /* The whole folder. */
    SW_COPY_INCOMPLETE, /* Files are missing, and the others are right. */
    SW_COPY_DAMAGED,    /* As a crash leaves files; or its record is lost, so that nobody can tell. */
    SW_COPY_EDITED,
} sw_copy_condition;

typedef struct {
    sw_copy_condition condition;
    sw_file_changes changes;
    bool hashed; /* Its fingerprint did not settle the matter. */
} sw_copy_report;

/* Whether its fingerprint vouches for it. `folder` is the copy's, from `dir_fd`. */
bool sw_copy_is_untouched(const sw_prefix *prefix, const sw_record *record, const sw_copy *copy, int dir_fd,
                          const char *folder);
/* Goes by the fingerprint where it can, unless `rehash` is set. */
SW_MUST_CHECK bool sw_copy_inspect(const sw_prefix *prefix, const sw_record *record, const sw_copy *copy, bool rehash,
                                   sw_arena *arena, sw_copy_report *out, sw_error **err);
/* "`SKILL.md` (edited), `notes.txt` (added)", cut short after a few. */
const char *sw_copy_changes_text(sw_arena *arena, const sw_file_changes *changes);
/* The same after "in `PATH`: ". */
const char *sw_copy_changes_line(sw_arena *arena, const sw_copy *copy, const sw_file_changes *changes);
