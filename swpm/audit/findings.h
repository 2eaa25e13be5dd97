/* What an audit learns of each skill and registry, and how grave it is. */
#pragma once
#include "keys/release.h"
#include "swpm/project/project.h"

typedef enum { SW_SEVERITY_NOTE, SW_SEVERITY_WARNING, SW_SEVERITY_FAILURE } sw_severity;

/* From the least grave to the most. */
typedef enum {
    SW_FOUND_BYTECODE,
    SW_FOUND_UNSIGNED,
    SW_FOUND_UNMANAGED,
    SW_FOUND_NOT_REBUILT,
    SW_FOUND_UNREADABLE,
    SW_FOUND_SUSPICIOUS,
    SW_FOUND_STALE,
    SW_FOUND_YANKED,
    SW_FOUND_FROZEN,
    SW_FOUND_TAKEOVER,
    SW_FOUND_POLICY,
    SW_FOUND_REBUILD_DIFFERS,
    SW_FOUND_MISSING,
    SW_FOUND_MODE,
    SW_FOUND_ADDED,
    SW_FOUND_EDITED,
    SW_FOUND_UNPROVEN,
    SW_FOUND_REGISTRY,
    SW_FOUND_REVOKED,
    SW_FOUND_KIND_COUNT,
} sw_finding_kind;

typedef struct {
    const char *id; /* "edited" */
    sw_severity severity;
    const char *meaning;
    const char *remedy; /* May be NULL. `NAME` stands for the skill's. */
} sw_finding_rule;
const sw_finding_rule *sw_finding_rule_of(sw_finding_kind kind);

const char *sw_severity_name(sw_severity severity); /* SARIF's: "note", "warning", "error" */

typedef struct {
    sw_finding_kind kind;
    const char *message;
    const char *path; /* Absolute; NULL when it is about no file. */
    size_t line;      /* Or 0. */
} sw_finding;
typedef SW_VEC(sw_finding) sw_findings;

const char *sw_finding_remedy(sw_arena *arena, const sw_finding *finding, const char *name); /* May be NULL. */

#define SW_FINDING(arena, findings, kind, path, ...)                                                                   \
    SW_PUSH(arena, findings, (sw_finding){kind, sw_arena_format(arena, __VA_ARGS__), path, 0})
void sw_findings_add_error(sw_arena *arena, sw_findings *findings, sw_finding_kind kind, const char *path,
                           const sw_error *error);

typedef enum {
    SW_PROVENANCE_NONE,
    SW_PROVENANCE_CLAIMED, /* The publisher's word. */
    SW_PROVENANCE_FETCHED, /* swpm itself took the files from that commit. */
    SW_PROVENANCE_REBUILT,
    SW_PROVENANCE_REFUTED,
} sw_provenance_standing;
const char *sw_provenance_standing_name(sw_provenance_standing standing);   /* "claimed" */
const char *sw_provenance_standing_phrase(sw_provenance_standing standing); /* "the publisher's word" */

/* A text is NULL where the skill has no such thing. */
typedef struct {
    const char *name, *version;
    const char *tier; /* "project", "external", "builtin", or "none" for a folder that swpm itself never reads. */
    const char *path;
    const char *origin;    /* "registry team", "github:o/r#v1", "folder ./x" */
    const sw_skill *skill; /* As its files read now. */
    bool active;           /* No other skill hides it. */
    bool direct;           /* `swpm.yaml` asks for it. */

    const char *content_digest; /* That it should have; for one that nothing pins, that it has. */
    size_t file_count;
    const char *publisher; /* Whose signature holds. */
    int64_t signed_at;
    const char *registry; /* The identity of the one whose log is proved to hold it, or "local". */
    uint64_t log_position;
    int64_t logged_at;
    sw_provenance provenance;
    sw_provenance_standing standing;

    sw_strings reasons;     /* "swpm.yaml asks for ^1.2", "needed by pdf" */
    sw_strings permissions; /* As sw_permissions_list, and "secret:NAME". */
    sw_strings shadows;     /* The paths of the skills that it hides. */
    sw_strings copies;      /* The paths of its copies in agents' folders. */
    sw_strings depends_on;  /* Names. */
    sw_project *owner;      /* The project that installed or locked it: this one, or the user's global one. */
    sw_findings findings;
} sw_audited_skill;

/* How recent this machine's knowledge of one registry is. */
typedef struct {
    const char *name, *identity, *location;
    int64_t signed_at, checked_at; /* Of the newest head seen; 0 for none. */
    uint64_t log_size;
    sw_findings findings;
} sw_audited_registry;

typedef struct {
    const char *root;
    int64_t time;
    SW_VEC(sw_audited_skill) skills; /* By name, then by precedence. */
    SW_VEC(sw_audited_registry) registries;
} sw_audit;

size_t sw_audit_count(const sw_audit *audit, sw_severity severity);
sw_severity sw_findings_severity(const sw_findings *findings);
/* The id of its gravest finding but bytecode; else "verified", or "shipped" for a builtin one. */
const char *sw_audited_skill_status(const sw_audited_skill *skill);
/* From the project's root, when it lies inside. */
const char *sw_audit_short_path(sw_arena *arena, const char *root, const char *path);
