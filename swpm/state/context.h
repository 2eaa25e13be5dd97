/* Everything that libswpm knows of its surroundings: folders, configuration, where events go, cancellation. */
#pragma once
#include "format/support/json.h"
#include <stdatomic.h>

typedef enum {
    SW_EVENT_WARNING,
    SW_EVENT_NOTE,
    SW_EVENT_PROGRESS, /* `text` names the work; it is over when `done` reaches `total`. */
} sw_event_kind;

typedef struct {
    sw_event_kind kind;
    const char *text; /* Not yet safe for a terminal. */
    uint64_t done, total;
} sw_event;

typedef struct {
    const char *home;                                    /* NULL: $SWPM_HOME, else the XDG folders. */
    void (*on_event)(void *user, const sw_event *event); /* Called from any thread. */
    /* Asks a person for one line, which it appends to `answer`. NULL when nobody is there to ask. */
    bool (*ask)(void *user, const char *question, bool secret, sw_buf *answer);
    void *user;
    bool offline;
} sw_context_options;

typedef struct sw_context {
    sw_context_options options;
    /* Absolute. None is made until something is written there. */
    const char *config_dir; /* What the user writes: config.yaml. */
    const char *data_dir;   /* What cannot be made again: keys, heads, consents, receipts, global installs. */
    const char *cache_dir;  /* May be deleted at any time. */
    const char *site_dir;   /* /etc/swpm, or $SWPM_SITE_DIR. */
    const char *bin_dir;    /* Holds swpm and swpm-registry. */
    const char *share_dir;  /* Shipped with them: skills/, host/, the word vectors. */
    const char *user_home;  /* $HOME */
    atomic_bool cancelled;
    struct sw_context_private *internal;
} sw_context;

/* Reads no file. Threads may share a context. */
SW_MUST_CHECK bool sw_context_new(const sw_context_options *options, sw_context **out, sw_error **err);
void sw_context_free(sw_context *context);
SW_DEFINE_AUTO(sw_context, sw_context_free)

typedef enum { SW_CONFIG_USER, SW_CONFIG_SITE } sw_config_level;
/* That level's config.yaml, parsed on first use: an object, empty without the file. It belongs to the context. */
SW_MUST_CHECK bool sw_context_config(sw_context *context, sw_config_level level, const json_t **out, sw_error **err);
/* An edit of either file is noticed within a second, and raises this number. */
unsigned sw_context_config_changes(sw_context *context);
const char *sw_context_config_path(const sw_context *context, sw_config_level level);
void sw_context_config_changed(sw_context *context); /* After writing the file. Earlier results stay valid. */

void sw_context_warn(sw_context *context, const char *format, ...) SW_PRINTF(2, 3);
void sw_context_warn_of(sw_context *context, const sw_error *cause, const char *format, ...) SW_PRINTF(3, 4);
void sw_context_note(sw_context *context, const char *format, ...) SW_PRINTF(2, 3);
void sw_context_progress(sw_context *context, const char *work, uint64_t done, uint64_t total);

/* False, with the code "cancelled", once `cancelled` is set. Long loops call it. */
SW_MUST_CHECK bool sw_context_proceed(sw_context *context, sw_error **err);
