/* Log entries: a signed request and the time at which the registry took it, on one line.
 * docs/formats/registry.md gives the grammar. */
#pragma once
#include "format/skill.h"
#include "format/support/sha256.h"
#include "keys/key.h"

enum { SW_ENTRY_MAX_BYTES = 60 * 1024, SW_REASON_MAX_BYTES = 1024 };

#define SW_SUBJECT_ANYONE "key:*" /* Allowing it opens the registry. */

/* A subject is a name (`acme/pdf`), a scope (`acme/`) or a key (`key:RW...`). */
typedef enum {
    SW_LOG_PUBLISH,      /* Name: `version` and the release's members. */
    SW_LOG_YANK,         /* Name: `version`, perhaps `reason`. */
    SW_LOG_UNYANK,       /* Name: `version`. */
    SW_LOG_REVOKE,       /* Name: `version`, `reason`. */
    SW_LOG_CLAIM,        /* Scope: the signer becomes its first owner. */
    SW_LOG_OWNER_ADD,    /* Name or scope: `key`. */
    SW_LOG_OWNER_REMOVE, /* Name or scope: `key`. */
    SW_LOG_ASSIGN,       /* Name or scope, by the operator: `key` becomes the only owner; `reason`. */
    SW_LOG_KEY_ROTATE,   /* Key, by itself: `key` takes over all that it owns. */
    SW_LOG_KEY_REVOKE,   /* Key: every release that it signed is revoked; `reason`. */
    SW_LOG_ALLOW,        /* Key, by the operator. */
    SW_LOG_DISALLOW,     /* Key, by the operator. */
    SW_LOG_SKIPPABLE,    /* Of a later swpm, and marked as safe to pass over. */
} sw_log_kind;

typedef struct {
    sw_log_kind kind;
    const char *subject;
    uint64_t sequence, scope_sequence; /* How many entries the subject, and a name's scope, had before. */
    sw_public_key signer;              /* Of a release: its publisher. */
    sw_signature signature;
    int64_t signed_at, logged_at;
    uint64_t position; /* In the log, from 0. */

    const char *version, *reason; /* NULL where the kind has none. */
    sw_public_key key;
    sw_public_key subject_key; /* When the subject is a key. */

    sw_digest content_digest, package_digest; /* From here on: releases only. */
    uint64_t package_size;
    sw_dependencies dependencies;

    sw_str text;    /* The whole entry, as the log hashes it. */
    sw_str request; /* Its end: what the signer sent. */
} sw_entry;

typedef SW_VEC(const sw_entry *) sw_entries;

const char *sw_log_kind_name(sw_log_kind kind); /* "publish", "owner-add" */
bool sw_subject_is_scope(const char *subject);
bool sw_subject_is_key(const char *subject);
char *sw_subject_of_key(sw_arena *arena, const sw_public_key *key);
char *sw_subject_scope(sw_arena *arena, const char *subject); /* `acme/` for `acme/pdf`; NULL for all else. */
/* What a person typed for a name or, with a closing slash, for a scope. */
SW_MUST_CHECK bool sw_subject_parse(sw_str text, sw_arena *arena, const char **out, sw_error **err);

/* Borrows `text`. Checks the form and no signature. Errors have the code "bad_entry", or "newer_format". */
SW_MUST_CHECK bool sw_entry_parse(sw_str text, uint64_t position, sw_arena *arena, sw_entry **out, sw_error **err);
/* The entry that logs `request` at a time. */
sw_str sw_entry_text(sw_arena *arena, int64_t logged_at, sw_str request);
/* {"position","time","kind","subject","signer"} and the kind's own members. The caller owns it. */
json_t *sw_entry_to_json(const sw_entry *entry);

/* What a signature is bound to besides the request: one registry, and all that went before there. */
typedef struct {
    sw_digest identity, history, scope_history;
} sw_entry_binding;

/* The request that asks for `draft`, of which `signer`, `signature`, `logged_at` and `position` are not read. */
sw_str sw_entry_sign(sw_arena *arena, const sw_entry *draft, const sw_entry_binding *binding, const sw_secret_key *key);
SW_MUST_CHECK bool sw_entry_check_signature(const sw_entry *entry, const sw_entry_binding *binding, sw_error **err);

/* "POSITION ENTRY": an entry as the index, the revocation list and proofs hold it. Parsing borrows `text`. */
sw_str sw_entry_row(sw_arena *arena, const sw_entry *entry);
SW_MUST_CHECK bool sw_entry_parse_row(sw_str text, sw_arena *arena, sw_entry **out, sw_error **err);
