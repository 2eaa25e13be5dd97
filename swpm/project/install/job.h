/* One install, and its steps in the order in which install.c takes them. Nothing outside this folder needs it. */
#pragma once
#include "format/scan.h"
#include "format/support/parallel.h"
#include "swpm/project/copy.h"
#include "swpm/project/install.h"
#include "swpm/project/journal.h"
#include "swpm/project/untouched.h"
#include "swpm/project/wants.h"
#include "swpm/sources/registry_client.h"
#include "swpm/sources/snapshot.h"
#include "swpm/state/agents.h"

/* A registry in use. */
typedef struct {
    const sw_registry_config *config;
    const char *identity; /* As text, or "local". */
    sw_client *client;
} sw_link;

/* A folder that holds copies: `.swpm/skills`, or one that agents read. */
typedef struct {
    const char *folder;           /* Absolute and resolved. */
    const char *shown;            /* As a record names it. */
    sw_agents agents;             /* None for the prefix's. */
    const char *yard;             /* Holds its stage and quarantine, on its own mount. Set with the stage. */
    const char *stage, *discards; /* Where its new copies are made, and where its old ones go. */
    bool has_stage, is_new, is_arriving;
    sw_map names; /* Of the copies planned here. */
} sw_shelf;

/* One skill that the project is to have. */
typedef struct {
    sw_pin pin;
    const sw_pin *locked;  /* The old lock's, if any. */
    const sw_entry *entry; /* When it was just chosen from an index. */
    sw_snapshot *snapshot; /* When it was just fetched from git. */
    sw_link *link;

    const sw_record *old; /* What the prefix has of this name, and how each of its copies is. */
    sw_copy_report *reports;
    sw_record record;

    bool needs_files;
    const char *staged; /* From here on: once its files are in the stage. */
    sw_details details;
    sw_glance glance;
    sw_strings remarks;   /* Of the loader and the scan. */
    bool revoked, barred; /* Barred: kept from the agents. */
    bool restored;
    bool handed_over; /* Its publisher is new, and follows from the locked one. */
} sw_item;

typedef struct {
    sw_project *project;
    sw_context *context;
    const sw_install_options *options;
    sw_install_result *result;
    sw_arena *arena;
    sw_arena *worker_arenas[SW_MAX_WORKERS];
    int64_t started_at; /* For fingerprints. */

    sw_str settings_text, lock_text; /* As found. */
    bool settled;                    /* The prefix answers those very texts, so neither was parsed. */
    json_t *settings;
    sw_lock old_lock;
    sw_prefix old;
    sw_untouched *untouched; /* Among its copies. NULL when all are to be hashed. */
    const sw_policy *policy;
    sw_registries registries;
    SW_VEC(sw_link *) links;

    sw_map wants;
    sw_map updated;           /* The names that were typed for an update. */
    sw_map fetched;           /* By name: items whose source was read for the command line. */
    sw_map tips, collections; /* By source: where the remotes that were asked point, and the commits fetched. */
    sw_strings agent_ids, typed_agents;
    bool agents_changed, uses_default_registry;
    SW_VEC(sw_shelf) shelves;
    SW_VEC(sw_item) items;           /* Sorted by name. */
    SW_VEC(sw_item) departed;        /* Only `old` and `reports` are set. */
    SW_VEC(const sw_pin *) unlocked; /* Those that leave the lock without having been installed here. */

    const char *stage; /* NULL until it is needed. */
    bool preloads_curl, made_prefix, committing;
    sw_map staged_ahead; /* By name: the skills whose folders the head start has made. */
    sw_prefix planned;
    sw_moves moves;
    const json_t *python; /* The pins of its environment. */
    sw_strings shadows_to_allow, folders_to_allow;
} sw_job;

SW_MUST_CHECK bool sw_job_read_prefix(sw_job *job, sw_error **err);   /* inputs.c */
SW_MUST_CHECK bool sw_job_read_project(sw_job *job, sw_error **err);  /* inputs.c */
SW_MUST_CHECK bool sw_job_preload_curl(sw_job *job, sw_error **err);  /* head_start.c */
SW_MUST_CHECK bool sw_job_read_lock(sw_job *job, sw_error **err);     /* inputs.c */
SW_MUST_CHECK bool sw_job_take_agents(sw_job *job, sw_error **err);   /* request.c */
SW_MUST_CHECK bool sw_job_find_shelves(sw_job *job, sw_error **err);  /* shelves.c */
SW_MUST_CHECK bool sw_job_take_skills(sw_job *job, sw_error **err);   /* request.c */
SW_MUST_CHECK bool sw_job_stage_ahead(sw_job *job, sw_error **err);   /* head_start.c */
SW_MUST_CHECK bool sw_job_choose(sw_job *job, sw_error **err);        /* choose.c */
SW_MUST_CHECK bool sw_job_survey(sw_job *job, sw_error **err);        /* survey.c */
SW_MUST_CHECK bool sw_job_stage(sw_job *job, sw_error **err);         /* stage.c */
SW_MUST_CHECK bool sw_job_review(sw_job *job, sw_error **err);        /* review.c */
SW_MUST_CHECK bool sw_job_place(sw_job *job, sw_error **err);         /* place.c */
SW_MUST_CHECK bool sw_job_summarise(sw_job *job, sw_error **err);     /* summary.c */
SW_MUST_CHECK bool sw_job_write_project(sw_job *job, sw_error **err); /* outputs.c */

/* inputs.c */
sw_job *sw_job_new(sw_project *project, const sw_install_options *options, sw_arena *arena, sw_install_result *result);
SW_MUST_CHECK bool sw_job_parse_lock(sw_job *job, sw_error **err);
SW_MUST_CHECK bool sw_job_read_all(sw_job *job, sw_error **err); /* For a job that changes nothing. */
/* A NULL name is the default registry. */
SW_MUST_CHECK bool sw_job_link(sw_job *job, const char *registry, sw_link **out, sw_error **err);
/* Whether the user has said that what is at this copy's place may go to quarantine. */
bool sw_job_may_displace(const sw_job *job, const sw_copy *copy);
/* As swpm.yaml records a path: from the project, so that it holds in every clone. */
const char *sw_job_recorded_path(sw_job *job, const char *path);
sw_want *sw_job_want(sw_job *job, const char *name); /* The project's, made if need be, for a skill that was typed. */
bool sw_job_refuse_frozen(const char *why, sw_error **err);

/* request.c */
bool sw_job_refuse_unknown(sw_job *job, const char *name,
                           sw_error **err);               /* A name that the project does not ask for. */
bool sw_job_updates(const sw_job *job, const char *name); /* Whether its pin may move. */
/* Whether the command adds or updates that skill by name, or is about the whole project. */
bool sw_job_is_about(const sw_job *job, const char *name);

/* pin_source.c: pins for what does not come from a registry. */
SW_MUST_CHECK bool sw_job_add_source(sw_job *job, const sw_addition *addition, const sw_spec *spec, sw_error **err);
SW_MUST_CHECK bool sw_job_pin_source(sw_job *job, const sw_want *want, bool update, sw_item *out, sw_error **err);
SW_MUST_CHECK bool sw_job_open_folder(const sw_job *job, const char *source, sw_arena *arena, sw_tree **out,
                                      sw_error **err);
/* Checks its signature and that it is not revoked. The file stays open as long as the arena. */
SW_MUST_CHECK bool sw_job_open_package(sw_job *job, const char *source, sw_release *out, sw_error **err);

/* shelves.c */
SW_MUST_CHECK bool sw_job_open_stage(sw_job *job, sw_shelf *shelf, sw_error **err);
void sw_job_clear_stage(sw_job *job);
/* The shelf that a recorded copy is on, which may be one that no agent reads any more. */
size_t sw_job_shelf_of(sw_job *job, const sw_copy *copy);
bool sw_shelf_wants(const sw_job *job, const sw_shelf *shelf, const char *name);

/* recognise.c. A checkout may have other line ends and modes, and still hold nobody's work. */
bool sw_folder_is_checkout_of(const char *folder, const char *ours);
/* Files that are empty, perhaps some missing, and no other change: what power loss leaves of a copy and its record. */
bool sw_changes_are_only_losses(const sw_file_changes *changes);
bool sw_job_is_locked_copy(sw_job *job, const sw_pin *locked, const char *folder);
/* A recorded copy that git has changed along with the lock, which is no edit. */
bool sw_job_came_with_lock(sw_job *job, const sw_item *item, const sw_copy *copy);

/* displace.c: plans the removal of each copy of the `departed`, and no other change. */
SW_MUST_CHECK bool sw_job_withdraw(sw_job *job, sw_error **err);

/* stage.c */
size_t sw_job_count_needed(const sw_job *job); /* The items that need files. */
/* Unpacks those into `folder`. */
SW_MUST_CHECK bool sw_job_unpack(sw_job *job, const char *folder, sw_error **err);
