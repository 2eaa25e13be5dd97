/* The database's rows as structs, and the look-ups that pages make. Results belong to the arena. */
#pragma once
#include "keys/log/checkpoint.h"
#include "keys/registry/revocations.h"
#include "registry-server/database/database.h"

typedef struct {
    sw_digest identity;
    sw_checkpoint checkpoint;
} database_registry;
SW_MUST_CHECK bool database_read_registry(database *self, database_registry *out, sw_error **err);

typedef struct {
    const sw_entry *entry;
    bool present; /* Its package is here. */
    sw_release_state state;
    const sw_entry *cause; /* NULL when live. */
} database_release;
typedef SW_VEC(database_release) database_releases;

/* A NULL `version` is the release that stands for the skill. Fails with "not_found". */
SW_MUST_CHECK bool database_find_release(database *self, const char *name, const char *version, sw_arena *arena,
                                         database_release *out, sw_error **err);

typedef struct {
    size_t offset, limit;
} database_window;

/* Highest version first. `below`, unless NULL, keeps to lower versions than it. */
SW_MUST_CHECK bool database_list_releases(database *self, const char *name, const char *below, database_window window,
                                          sw_arena *arena, database_releases *out, sw_error **err);
/* 0 for an unknown name. */
SW_MUST_CHECK bool database_count_releases(database *self, const char *name, size_t *out, sw_error **err);

typedef struct {
    const char *subject;         /* At most one of these two. */
    const sw_public_key *signer; /* What it signed, and what was logged about it. */
    uint64_t before;             /* A position. */
    size_t limit;
} database_log_query;

/* Newest first. */
SW_MUST_CHECK bool database_list_entries(database *self, const database_log_query *query, sw_arena *arena,
                                         sw_entries *out, sw_error **err);

typedef struct {
    const char *value;
    size_t count; /* Of listed skills. */
} database_label;
typedef SW_VEC(database_label) database_labels;

/* The commonest first. */
SW_MUST_CHECK bool database_list_labels(database *self, const char *facet, size_t limit, sw_arena *arena,
                                        database_labels *out, sw_error **err);
/* How many listed skills have that label, or with a NULL `value` how many labels the facet has. */
SW_MUST_CHECK bool database_count_labels(database *self, const char *facet, const char *value, size_t *out,
                                         sw_error **err);
SW_MUST_CHECK bool database_count_skills(database *self, size_t *out, sw_error **err); /* The listed ones. */

/* For the other files of this folder. */
#define DATABASE_BYTES(object) ((sw_str){(const char *)(object), sizeof(*(object))})
#define DATABASE_SELECT_RELEASES                                                                                       \
    "SELECT releases.position, published.text, cause, withdrawn.text, present, state FROM releases "                   \
    "JOIN entries AS published USING (position) LEFT JOIN entries AS withdrawn ON withdrawn.position = cause "
SW_MUST_CHECK bool database_parse_release(const sw_rows *rows, sw_arena *arena, database_release *out, sw_error **err);
/* From a position in `column` and a text in the next. */
SW_MUST_CHECK bool database_parse_entry(const sw_rows *rows, int column, sw_arena *arena, const sw_entry **out,
                                        sw_error **err);
void database_copy_bytes(const sw_rows *rows, int column, void *out, size_t size); /* Only if it has that size. */
