/* Errors, and their forms for people and for programs. */
#include "format/support/error.h"
#include "format/support/text.h"
#include <ctype.h>
#include <errno.h>

void sw_error_free(sw_error *error)
{
    if (!error)
        return;
    for (size_t i = 0; i < error->message_count; i++)
        free(error->messages[i]);
    free(error->messages);
    free(error->hint);
    json_decref(error->details);
    free(error);
}

void sw_error_clear(sw_error **err)
{
    if (err)
        sw_error_free(SW_STEAL(*err));
}

static void add_outermost(sw_error *error, sw_buf *message)
{
    error->messages = sw_realloc(error->messages, (error->message_count + 1) * sizeof(char *));
    memmove(error->messages + 1, error->messages, error->message_count++ * sizeof(char *));
    error->messages[0] = sw_buf_take(message);
}

static const char *hint_for(int errnum)
{
    switch (errnum) {
    case ENOSPC:
    case EDQUOT: return "free some disk space, then run the command again";
    case EACCES:
    case EROFS: return "check that you may use this path; SWPM_HOME moves swpm's own files elsewhere";
    case EIO: return "check the disk, then run the command again";
    default: return NULL;
    }
}

void sw_error_record(sw_error **err, sw_error_kind kind, const char *code, int errnum, const char *format, ...)
{
    if (!err)
        return;
    sw_buf message = {0};
    va_list arguments;
    va_start(arguments, format);
    sw_buf_vprintf(&message, format, arguments);
    va_end(arguments);
    if (errnum) {
        const char *reason = strerror(errnum);
        sw_buf_printf(&message, ": %c%s", tolower((unsigned char)*reason), reason + 1);
    }
    sw_error_free(*err);
    *err = SW_NEW(sw_error);
    **err = (sw_error){.kind = kind, .code = code, .errnum = errnum, .hint = sw_strdup(hint_for(errnum))};
    add_outermost(*err, &message);
}

void sw_error_add_context(sw_error **err, const char *format, ...)
{
    if (!err || !*err)
        return;
    sw_buf message = {0};
    va_list arguments;
    va_start(arguments, format);
    sw_buf_vprintf(&message, format, arguments);
    va_end(arguments);
    add_outermost(*err, &message);
}

void sw_error_set_hint(sw_error **err, const char *format, ...)
{
    if (!err || !*err)
        return;
    sw_buf hint = {0};
    va_list arguments;
    va_start(arguments, format);
    sw_buf_vprintf(&hint, format, arguments);
    va_end(arguments);
    free((*err)->hint);
    (*err)->hint = sw_buf_take(&hint);
}

bool sw_error_reclassify(sw_error **err, sw_error_kind kind, const char *code)
{
    if (err && *err) {
        (*err)->kind = kind;
        (*err)->code = code;
    }
    return false;
}

bool sw_error_move(sw_error **err, sw_error **from)
{
    sw_error_clear(err);
    if (err)
        *err = SW_STEAL(*from);
    sw_error_clear(from);
    return false;
}

bool sw_error_is(const sw_error *error, const char *code)
{
    return error && sw_equal(error->code, code);
}

char *sw_error_text(const sw_error *error)
{
    sw_buf text = {0};
    for (size_t i = 0; i < error->message_count; i++)
        sw_buf_printf(&text, "%s%s", i ? ": " : "", error->messages[i]);
    return sw_buf_take(&text);
}

static void render_line(sw_buf *out, const char *label, const char *colour, const char *text)
{
    sw_buf_printf(out, colour ? "\033[%sm%s\033[0m " : "%s%s ", colour ? colour : "", label);
    sw_text_add_message(out, sw_str_from(text));
}

void sw_error_render(const sw_error *error, bool colour, sw_buf *out)
{
    for (size_t i = 0; i < error->message_count; i++)
        render_line(out, i ? "  cause:" : "error:", colour ? "1;31" : NULL, error->messages[i]);
    if (error->hint)
        render_line(out, "  hint:", colour ? "1;36" : NULL, error->hint);
}

static void release_owned(void *error)
{
    sw_error_free(error);
}

sw_error *sw_error_own(sw_arena *arena, sw_error *error)
{
    return sw_arena_own(arena, error, release_owned);
}
