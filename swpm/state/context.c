/* The context: where things are, and what the user and the site have configured. */
#include "swpm/state/context.h"
#include "format/support/clock.h"
#include "format/support/file.h"
#include "format/support/path.h"
#include "format/support/platform.h"
#include "format/support/variable.h"
#include "swpm/state/file_stamp.h"
#include "swpm/state/settings_file.h"
#include <pthread.h>
#include <sodium.h>

enum { CONFIG_CHECK_NS = 1000 * 1000 * 1000 };

typedef struct {
    const char *path;
    json_t *settings; /* NULL until it is read. */
    sw_file_stamp stamp;
} config_file;

struct sw_context_private {
    sw_arena *arena;
    pthread_mutex_t mutex;
    config_file configs[2];
    int64_t configs_checked_ns;
    unsigned config_changes;
};

static const char *xdg_folder(const sw_context *context, const char *name, const char *fallback)
{
    const char *base = sw_variable(name, NULL);
    sw_arena *arena = context->internal->arena;
    return sw_path_join(arena, base && *base == '/' ? base : sw_path_join(arena, context->user_home, fallback), "swpm");
}

static bool locate_user_folders(sw_context *context, sw_error **err)
{
    sw_arena *arena = context->internal->arena;
    const char *home = context->options.home ? context->options.home : sw_variable("SWPM_HOME", NULL);
    context->user_home = sw_arena_text(arena, sw_variable("HOME", NULL));
    if (home) {
        context->config_dir = context->data_dir = context->options.home = sw_path_resolve(arena, home);
        context->cache_dir = sw_path_join(arena, context->data_dir, "cache");
        context->user_home = context->user_home ? context->user_home : context->data_dir;
        return true;
    }
    if (!context->user_home) {
        sw_error_set(err, "neither HOME nor SWPM_HOME is set");
        return sw_error_hint(err, "set SWPM_HOME to a folder where swpm may keep its files");
    }
    context->config_dir = xdg_folder(context, "XDG_CONFIG_HOME", ".config");
    context->data_dir = xdg_folder(context, "XDG_DATA_HOME", ".local/share");
    context->cache_dir = xdg_folder(context, "XDG_CACHE_HOME", ".cache");
    return true;
}

/* The programs are in PREFIX/bin, and libswpm in PREFIX/lib or a folder below it. */
static void locate_installation(sw_context *context)
{
    sw_arena *arena = context->internal->arena;
    const char *own = sw_platform_own_path(arena);
    const char *prefix = own ? sw_path_parent(arena, sw_path_parent(arena, own)) : "/usr";
    if (sw_equal(sw_path_base(prefix), "lib"))
        prefix = sw_path_parent(arena, prefix);
    context->bin_dir = sw_path_join(arena, prefix, "bin");
    context->share_dir = sw_path_join(arena, prefix, "share/swpm");
    context->site_dir = sw_arena_text(arena, sw_variable("SWPM_SITE_DIR", "/etc/swpm"));
}

bool sw_context_new(const sw_context_options *options, sw_context **out, sw_error **err)
{
    if (sodium_init() < 0)
        return sw_error_set(err, "cannot start libsodium");
    json_object_seed(randombytes_random()); /* Spares jansson a read of /dev/urandom. */
    sw_arena *arena = sw_arena_new();
    SW_AUTO(sw_context) context = SW_ARENA_NEW(arena, sw_context);
    context->options = *options;
    context->internal = SW_ARENA_NEW(arena, struct sw_context_private);
    context->internal->arena = arena;
    pthread_mutex_init(&context->internal->mutex, NULL);
    if (!locate_user_folders(context, err))
        return false;
    locate_installation(context);
    context->internal->configs[SW_CONFIG_USER].path = sw_path_join(arena, context->config_dir, "config.yaml");
    context->internal->configs[SW_CONFIG_SITE].path = sw_path_join(arena, context->site_dir, "config.yaml");
    *out = SW_STEAL(context);
    return true;
}

void sw_context_free(sw_context *context)
{
    if (!context)
        return;
    pthread_mutex_destroy(&context->internal->mutex);
    sw_arena_free(context->internal->arena);
}

/* With the lock held. A process that stays for weeks must heed a new policy, and a grant that the site took back. */
static void notice_config_changes(struct sw_context_private *internal)
{
    const int64_t now = sw_clock_monotonic_ns();
    if (now - internal->configs_checked_ns < CONFIG_CHECK_NS)
        return;
    internal->configs_checked_ns = now;
    for (config_file *file = internal->configs; file < internal->configs + SW_COUNT(internal->configs); file++) {
        if (file->settings && !sw_file_stamp_holds(file->path, &file->stamp)) {
            file->settings = NULL;
            internal->config_changes++;
        }
    }
}

bool sw_context_config(sw_context *context, sw_config_level level, const json_t **out, sw_error **err)
{
    struct sw_context_private *internal = context->internal;
    config_file *file = &internal->configs[level];
    pthread_mutex_lock(&internal->mutex);
    notice_config_changes(internal);
    if (!file->settings) {
        json_t *loaded = NULL;
        file->stamp = sw_file_stamp_take(file->path);
        if (sw_settings_file_load(file->path, &loaded, err))
            file->settings = sw_json_own(internal->arena, loaded);
    }
    *out = file->settings;
    pthread_mutex_unlock(&internal->mutex);
    return *out != NULL;
}

unsigned sw_context_config_changes(sw_context *context)
{
    pthread_mutex_lock(&context->internal->mutex);
    notice_config_changes(context->internal);
    const unsigned changes = context->internal->config_changes;
    pthread_mutex_unlock(&context->internal->mutex);
    return changes;
}

const char *sw_context_config_path(const sw_context *context, sw_config_level level)
{
    return context->internal->configs[level].path;
}

void sw_context_config_changed(sw_context *context)
{
    pthread_mutex_lock(&context->internal->mutex);
    context->internal->configs[SW_CONFIG_USER].settings = context->internal->configs[SW_CONFIG_SITE].settings = NULL;
    context->internal->config_changes++;
    pthread_mutex_unlock(&context->internal->mutex);
}

static void emit(sw_context *context, const sw_event *event)
{
    if (context->options.on_event)
        context->options.on_event(context->options.user, event);
}

SW_PRINTF(3, 0) static void emit_text(sw_context *context, sw_event_kind kind, const char *format, va_list arguments)
{
    SW_AUTO_BUF sw_buf text = {0};
    sw_buf_vprintf(&text, format, arguments);
    emit(context, &(sw_event){.kind = kind, .text = text.data});
}

void sw_context_warn(sw_context *context, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    emit_text(context, SW_EVENT_WARNING, format, arguments);
    va_end(arguments);
}

void sw_context_warn_of(sw_context *context, const sw_error *cause, const char *format, ...)
{
    SW_AUTO_BUF sw_buf consequence = {0};
    SW_AUTO_FREE char *why = sw_error_text(cause);
    va_list arguments;
    va_start(arguments, format);
    sw_buf_vprintf(&consequence, format, arguments);
    va_end(arguments);
    sw_context_warn(context, "%s: %s", sw_buf_text(&consequence), why);
}

void sw_context_note(sw_context *context, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    emit_text(context, SW_EVENT_NOTE, format, arguments);
    va_end(arguments);
}

void sw_context_progress(sw_context *context, const char *work, uint64_t done, uint64_t total)
{
    emit(context, &(sw_event){SW_EVENT_PROGRESS, work, done, total});
}

bool sw_context_proceed(sw_context *context, sw_error **err)
{
    return !context->cancelled || sw_error_raise(err, SW_FAILED, "cancelled", "interrupted");
}
