/* A project: the folder whose skills a command works on, and what its `swpm.yaml` asks for. */
#pragma once
#include "swpm/state/context.h"

#define SW_PROJECT_FILE "swpm.yaml"
#define SW_LOCK_FILE "swpm.lock"
#define SW_PREFIX_DIR ".swpm"

typedef struct sw_project {
    sw_context *context;
    sw_arena *arena;
    const char *root;   /* Absolute, with links resolved. It keys the user's consents and grants. */
    const char *prefix; /* `root`/.swpm, which need not exist. */
    bool global;        /* The user's own, for --global. */
    json_t *settings;   /* Use sw_project_settings. */
} sw_project;

/* The nearest folder from `start` upward with `swpm.yaml`, else the git top level, else `start`. Parses nothing. */
SW_MUST_CHECK bool sw_project_find(sw_context *context, const char *start, sw_project **out, sw_error **err);
sw_project *sw_project_global(sw_context *context);
/* For another thread, or to read swpm.yaml afresh. */
sw_project *sw_project_copy(const sw_project *project);
void sw_project_free(sw_project *project);
SW_DEFINE_AUTO(sw_project, sw_project_free)

/* `swpm.yaml`, parsed on first use: an object, empty without the file. It belongs to the project. Its keys:
 *
 *     registry: team                     the default
 *     registries: {team: {location: URL or folder, id: IDENTITY}}
 *     agents: [claude-code, ./some/folder]
 *     skills: {pdf: ^1.2, csv: {version: ^2, registry: other}, notes: {source: "github:o/r#v1", path: skills/notes}}
 *     policy: {...}
 *     chains: {...}
 */
SW_MUST_CHECK bool sw_project_settings(sw_project *project, const json_t **out, sw_error **err);
