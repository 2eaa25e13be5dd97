/* Install, update and remove: each brings a project's lock, prefix and agent folders in line with what it asks for. */
#pragma once
#include "format/lock.h"
#include "swpm/project/project.h"
#include "swpm/sources/discover.h"

/* One SPEC, and for a source that holds several skills, which of them. */
typedef struct {
    const char *spec;
    const char *path;   /* Optional: a folder within a git source. */
    const char *commit; /* Optional: pin this one, in place of where the ref points today. */
    sw_choice choice;
} sw_addition;

typedef struct {
    SW_VEC(sw_addition) add;
    sw_strings remove; /* Names. */
    sw_strings update; /* Names whose pins may move. */
    bool update_all;
    const char *registry; /* For the added names. NULL: the default. */
    /* Ids or folders. They join the project's; or with `removes_agents` they leave it, or only the skills in `remove`
     * leave them. With none chosen here or in swpm.yaml, those that the project shows are taken. */
    sw_strings agents;
    bool removes_agents;
    sw_strings displace; /* Absolute paths of copies, ours or not, that may go to quarantine without `force`. */
    bool frozen;         /* Fail in place of changing swpm.yaml or the lock. */
    bool force;          /* Replace edited copies and others' folders, which go to quarantine. */
    bool rehash;         /* Believe no fingerprint. */
    bool allow_shadow, accept_publisher;
    bool dry_run;
    /* Optional: shown each skill whose content changes, before anything is changed. `folder` holds its new files, and
     * is NULL for one that goes. */
    bool (*preview)(void *user, const char *name, const char *folder, sw_error **err);
    void *user;
} sw_install_options;

typedef enum { SW_CHANGE_ADDED, SW_CHANGE_UPDATED, SW_CHANGE_RESTORED, SW_CHANGE_REMOVED } sw_change_kind;

typedef struct {
    sw_change_kind kind;
    const char *name;
    const sw_pin *before, *after; /* NULL where there is none. */
    bool is_signed;
    sw_strings notable; /* What an update brings that deserves a look: "new script: `run.sh`". */
} sw_change;

typedef struct {
    SW_VEC(sw_change) changes; /* Sorted by name. */
    size_t skill_count;        /* In the project afterwards. */
    sw_strings agent_folders;  /* That received or lost a copy, as the project sees them. */
    sw_strings quarantined;    /* Absolute. */
    sw_strings allowed;        /* The names whose takeover `allow_shadow` has accepted. */
    bool lacks_agent;          /* Skills were added, and the project has chosen no agent. */
    /* A skill is revoked or taken over. All else was done, and it was put out of the agents' reach. The arena's. */
    sw_error *refusal;
} sw_install_result;

/* On failure the project is as it was, or the error says that the next command will finish the change. All of *out
 * belongs to the arena. */
SW_MUST_CHECK bool sw_project_install(sw_project *project, const sw_install_options *options, sw_arena *arena,
                                      sw_install_result *out, sw_error **err);

/* The files of a locked skill as they were released, in a temporary folder that goes with the arena. */
SW_MUST_CHECK bool sw_project_pristine(sw_project *project, const char *name, sw_arena *arena, const char **out,
                                       sw_error **err);
