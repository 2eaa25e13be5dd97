/* Input: what an MCP client sends, a message a line. The text "TICKET", as an `id` or `requestState`, stands for that
 * of the server's latest question. No skill's code runs: there is no sandbox to start. */
#include "format/support/clock.h"
#include "format/support/file.h"
#include "format/support/path.h"
#include "swpm/agent/mcp/mcp.h"
#include <pthread.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

#define TRIED_TO_START "{\"error\":{\"code\":\"io\",\"message\":\"the call of `wipe`"

enum { MAX_LINES = 8, PATIENCE_SECONDS = 60, MAX_MUTATED_TEXT = 256 };

static sw_arena *scratch;
static sw_project *project;

static void scratch_remove(void)
{
    sw_arena_free(scratch);
}

static void project_make(void)
{
    static const char *const files[][2] = {
        {"skills/notes/SKILL.md", "---\nname: notes\ndescription: Keeps notes.\n---\nText.\n"},
        {"skills/notes/a b.bin", "\xff"},
        {"skills/wipe/manifest.yaml", "name: wipe\ndescription: Wipes.\neffects: destructive\nparameters: {n: int}\n"},
        {"skills/wipe/main.py", ""},
        {"home/receipts/head.json", ""},
    };
    scratch = sw_arena_new();
    const char *folder = NULL;
    sw_context *context = NULL;
    if (!sw_dir_make_temporary(scratch, "/dev/shm", &folder, NULL))
        abort();
    for (size_t i = 0; i < SW_COUNT(files); i++)
        if (!sw_file_write(AT_FDCWD, sw_path_join(scratch, folder, files[i][0]), sw_str_from(files[i][1]), 0, NULL))
            abort();
    if (symlink("/dev/null", sw_path_join(scratch, folder, "home/receipts/log.jsonl")) != 0 ||
        !sw_context_new(&(sw_context_options){.home = sw_path_join(scratch, folder, "home")}, &context, NULL) ||
        !sw_project_find(context, folder, &project, NULL))
        abort();
    context->share_dir = context->bin_dir = sw_path_join(scratch, folder, "absent");
    atexit(scratch_remove);
}

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t heard;
    size_t lines;
    json_t *ticket;
    bool said_yes;
} client;

/* Only whole JSON-RPC lines go out, and the destructive skill is never started before a yes. */
static bool line_check(void *user, sw_str line)
{
    client *self = user;
    SW_AUTO(json_t) message = json_loadb(line.data, line.length, JSON_ALLOW_NUL, NULL);
    json_t *result = json_object_get(message, "result");
    const int kinds = !!result + !!json_object_get(message, "error") + !!json_object_get(message, "method");
    json_t *ticket =
        json_object_get(message, "method") ? json_object_get(message, "id") : json_object_get(result, "requestState");
    const sw_str said = sw_json_view(json_object_get(json_array_get(json_object_get(result, "content"), 0), "text"));
    pthread_mutex_lock(&self->lock);
    if (kinds != 1 || memchr(line.data, '\n', line.length) != line.data + line.length - 1 ||
        (!self->said_yes && sw_str_starts_with(said, TRIED_TO_START)))
        abort();
    if (ticket) {
        json_decref(self->ticket);
        self->ticket = json_copy(ticket);
    }
    self->lines++;
    pthread_cond_signal(&self->heard);
    pthread_mutex_unlock(&self->lock);
    return true;
}

static bool is_yes(const json_t *answer)
{
    return sw_equal(sw_json_text(answer, "action"), "accept") &&
           json_is_true(json_object_get(json_object_get(answer, "content"), "confirm"));
}

static bool ticket_fill(const client *self, json_t *object, const char *key)
{
    return sw_equal(sw_json_text(object, key), "TICKET") && self->ticket &&
           json_object_set_new(object, key, json_copy(self->ticket)) == 0;
}

/* Waits for what a request brings, be it an answer or a question, so that an input always takes the same way. */
static void line_send(client *self, sw_mcp *mcp, sw_str line)
{
    SW_AUTO(json_t) message = NULL;
    SW_AUTO_BUF sw_buf filled = {0};
    json_t *params = sw_json_parse(line, &message, NULL) ? json_object_get(message, "params") : NULL;
    pthread_mutex_lock(&self->lock);
    if (ticket_fill(self, message, "id") || ticket_fill(self, params, "requestState")) {
        sw_json_write(message, 0, &filled);
        line = sw_buf_view(&filled);
    }
    self->said_yes |= is_yes(json_object_get(message, "result")) ||
                      is_yes(json_object_get(json_object_get(params, "inputResponses"), "confirm"));
    const size_t awaited = self->lines + (sw_json_text(message, "method") && json_object_get(message, "id"));
    pthread_mutex_unlock(&self->lock);

    sw_mcp_receive(mcp, line);

    const struct timespec deadline = {.tv_sec = sw_clock_now() + PATIENCE_SECONDS};
    pthread_mutex_lock(&self->lock);
    while (self->lines < awaited)
        if (pthread_cond_timedwait(&self->heard, &self->lock, &deadline) != 0)
            abort();
    pthread_mutex_unlock(&self->lock);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!project)
        project_make();
    client self = {.lock = PTHREAD_MUTEX_INITIALIZER, .heard = PTHREAD_COND_INITIALIZER};
    sw_mcp *mcp = sw_mcp_new(project, &(sw_mcp_options){.tools = size % 3, .send = line_check, .user = &self});
    sw_str rest = {(const char *)data, size};
    size_t count = 0;
    for (sw_str line; count++ < MAX_LINES && sw_str_next(&rest, '\n', &line);)
        line_send(&self, mcp, line);
    while (!sw_mcp_drain(mcp)) {
    }
    sw_mcp_free(mcp);
    json_decref(self.ticket);
    return 0;
}

static json_t *value_mutated(json_t *value, unsigned *seed)
{
    static const char *const others[] = {"null", "true", "false", "0", "1", "-1", "2.5", "[]", "{}", "\"TICKET\""};
    if (!json_is_string(value) || rand_r(seed) % 4 == 0)
        return json_loads(others[(size_t)rand_r(seed) % SW_COUNT(others)], JSON_DECODE_ANY, NULL);
    char text[MAX_MUTATED_TEXT];
    const size_t length = SW_MIN(json_string_length(value), sizeof text);
    memcpy(text, json_string_value(value), length);
    return sw_json_from_str((sw_str){text, LLVMFuzzerMutate((uint8_t *)text, length, sizeof text)});
}

static void member_mutate(json_t *object, unsigned *seed)
{
    void *at = json_object_iter(object);
    for (size_t skipped = (size_t)rand_r(seed) % json_object_size(object); skipped > 0; skipped--)
        at = json_object_iter_next(object, at);
    json_t *value = json_object_iter_value(at);
    if (json_object_size(value) > 0 && rand_r(seed) % 8 != 0)
        member_mutate(value, seed);
    else if (rand_r(seed) % 4 == 0)
        json_object_del(object, json_object_iter_key(at));
    else
        json_object_iter_set_new(object, at, value_mutated(value, seed));
}

/* Changed bytes are seldom JSON, so most changes are to one member of one message. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    const sw_str all = {(const char *)data, size};
    const char *newline = size ? memrchr(data, '\n', (size_t)rand_r(&seed) % size) : NULL;
    const size_t start = newline ? (size_t)(newline - all.data) + 1 : 0;
    sw_str line;
    sw_str_cut(sw_str_slice(all, start, size), '\n', &line, NULL);
    SW_AUTO(json_t) message = NULL;
    if (rand_r(&seed) % 4 == 0 || !sw_json_parse(line, &message, NULL) || json_object_size(message) == 0)
        return LLVMFuzzerMutate(data, size, max_size);
    member_mutate(message, &seed);
    SW_AUTO_BUF sw_buf changed = {0};
    sw_buf_add(&changed, sw_str_slice(all, 0, start));
    sw_json_write(message, 0, &changed);
    sw_buf_add(&changed, sw_str_slice(all, start + line.length, size));
    memcpy(data, changed.data, SW_MIN(changed.length, max_size));
    return SW_MIN(changed.length, max_size);
}
