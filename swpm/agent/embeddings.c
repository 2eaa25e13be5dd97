/* Asks an embeddings endpoint for vectors, and caches those of skills. */
#include "swpm/agent/embeddings.h"
#include "format/support/file.h"
#include "format/support/path.h"
#include "format/support/text.h"
#include "swpm/sources/http.h"
#include "swpm/state/settings.h"
#include <math.h>

enum { BATCH_TEXTS = 32, TIMEOUT_SECONDS = 60, MAX_DIMENSIONS = 16384, MAX_TASK_CHARACTERS = 2000 };
/* A model stands in for both measures that come from the word vectors. */
static const float VOTES = 2;

static bool read_settings(const json_t *settings, sw_arena *arena, sw_embeddings *out, sw_error **err)
{
    const json_t *values[3];
    const char *url = NULL, *key_variable = NULL;
    if (!sw_settings_read(settings, (const char *[]){"url", "model", "key-env", NULL}, values, err) ||
        !sw_setting_text(values[0], "url", arena, &url, err) ||
        !sw_setting_text(values[1], "model", arena, &out->model, err) ||
        !sw_setting_text(values[2], "key-env", arena, &key_variable, err))
        return false;
    if (!url || !out->model)
        return sw_error_set(err, "it needs both `url` and `model`");
    sw_str base = sw_str_from(url);
    sw_str_take_suffix(&base, "/");
    sw_str_take_suffix(&base, "/embeddings");
    out->url = sw_arena_format(arena, "%.*s/embeddings", SW_STR_ARG(base));
    out->key = key_variable ? sw_arena_text(arena, getenv(key_variable)) : NULL;
    return true;
}

bool sw_embeddings_configured(sw_context *context, sw_arena *arena, sw_embeddings *out, sw_error **err)
{
    *out = (sw_embeddings){0};
    const sw_config_level levels[] = {SW_CONFIG_USER, SW_CONFIG_SITE};
    for (size_t i = 0; i < SW_COUNT(levels) && !out->url; i++) {
        const json_t *config = NULL;
        if (!sw_context_config(context, levels[i], &config, err))
            return false;
        const json_t *settings = json_object_get(config, "embeddings");
        if (settings && !json_is_null(settings) && !read_settings(settings, arena, out, err))
            return sw_error_wrap(err, "cannot read `embeddings` in `%s`", sw_context_config_path(context, levels[i]));
    }
    return true;
}

typedef struct {
    const sw_embeddings *endpoint;
    sw_arena *arena;
    sw_http *http;
    sw_db *cache;
    size_t dimensions; /* Those of the first vector, which is the task's. */
} embedder;

/* Scaled to length one. NULL unless it is a vector like the others. */
static float *read_vector(embedder *model, const json_t *numbers)
{
    size_t count = json_array_size(numbers);
    if (count == 0 || count > MAX_DIMENSIONS || (model->dimensions && count != model->dimensions))
        return NULL;
    model->dimensions = count;
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += pow(json_number_value(json_array_get(numbers, i)), 2);
    if (!isnormal(squares))
        return NULL;
    float *vector = SW_ARENA_ARRAY(model->arena, float, count);
    for (size_t i = 0; i < count; i++)
        vector[i] = (float)(json_number_value(json_array_get(numbers, i)) / sqrt(squares));
    return vector;
}

static bool read_answer(embedder *model, const json_t *answer, size_t count, const float **vectors, sw_error **err)
{
    const json_t *data = json_object_get(answer, "data");
    memset((void *)vectors, 0, count * sizeof(*vectors));
    for (size_t i = 0; i < json_array_size(data); i++) {
        const json_t *item = json_array_get(data, i), *index = json_object_get(item, "index");
        size_t place = json_is_integer(index) ? (size_t)json_integer_value(index) : i;
        if (place < count)
            vectors[place] = read_vector(model, json_object_get(item, "embedding"));
    }
    for (size_t i = 0; i < count; i++)
        if (!vectors[i])
            return sw_error_set(err, "the answer does not have a vector of one length for each text");
    return true;
}

static bool embed(embedder *model, const char **texts, size_t count, const float **vectors, sw_error **err)
{
    SW_AUTO(json_t) question = json_pack("{s:o,s:o}", "model", sw_json_from_text(model->endpoint->model), "input",
                                         sw_json_from_strings(&(sw_strings){texts, count, 0}));
    SW_AUTO_BUF sw_buf content = {0};
    sw_json_write(question, 0, &content);
    const sw_http_request request = {.url = model->endpoint->url,
                                     .headers = (const char *[]){"Content-Type: application/json", NULL},
                                     .content = sw_buf_view(&content),
                                     .credentials = &(sw_credentials){.token = model->endpoint->key},
                                     .timeout_seconds = TIMEOUT_SECONDS,
                                     .no_retry = true};
    SW_AUTO_RESPONSE sw_http_response response = {0};
    SW_AUTO(json_t) answer = NULL;
    if (!sw_http_send(model->http, &request, &response, err))
        return false;
    if (response.status != 200)
        return sw_http_status_error(request.url, response.status, err);
    return sw_json_parse(sw_buf_view(&response.body.bytes), &answer, err) &&
           read_answer(model, answer, count, vectors, err);
}

static sw_digest cache_key(const embedder *model, const char *text)
{
    SW_AUTO_FREE char *whole =
        sw_format("%s\n%s\n%zu\n%s", model->endpoint->url, model->endpoint->model, model->dimensions, text);
    return sw_sha256(sw_str_from(whole));
}

static float cosine(const embedder *model, const float *task, const void *bytes)
{
    float sum = 0;
    for (size_t i = 0; i < model->dimensions; i++) {
        float value = 0;
        memcpy(&value, (const char *)bytes + i * sizeof(float), sizeof(float));
        sum += task[i] * value;
    }
    return sum;
}

static bool compare_cached(embedder *model, const float *task, const char *text, float *out)
{
    sw_digest key = cache_key(model, text);
    SW_AUTO_ROWS sw_rows rows = sw_db_query(model->cache, "SELECT vector FROM vectors WHERE key = ?", "b",
                                            (sw_str){(const char *)key.bytes, sizeof(key.bytes)});
    if (!sw_rows_next(&rows) || sw_rows_view(&rows, 0).length != model->dimensions * sizeof(float))
        return false;
    *out = cosine(model, task, sw_rows_view(&rows, 0).data);
    return true;
}

/* `places` says which of the texts, and of `out`. */
static bool compare_batch(embedder *model, const float *task, const sw_strings *texts, const size_t *places,
                          size_t count, float *out, sw_error **err)
{
    const char *batch[BATCH_TEXTS];
    const float *vectors[BATCH_TEXTS];
    for (size_t i = 0; i < count; i++)
        batch[i] = texts->items[places[i]];
    if (!embed(model, batch, count, vectors, err))
        return false;
    for (size_t i = 0; i < count; i++) {
        sw_digest key = cache_key(model, batch[i]);
        out[places[i]] = cosine(model, task, vectors[i]);
        if (!sw_db_run(model->cache, err, "INSERT OR REPLACE INTO vectors VALUES (?, ?)", "bb",
                       (sw_str){(const char *)key.bytes, sizeof(key.bytes)},
                       (sw_str){(const char *)vectors[i], model->dimensions * sizeof(float)}))
            return false;
    }
    return true;
}

static bool cache_try(const char *path, sw_db **out, sw_error **err)
{
    SW_AUTO(sw_db) db = NULL;
    if (!sw_db_open(path, &db, err) ||
        !sw_db_script(db, "CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)", err))
        return false;
    *out = SW_STEAL(db);
    return true;
}

/* One that cannot be opened is made again. */
static bool cache_open(const char *path, sw_db **out, sw_error **err)
{
    return sw_dir_make_parent(AT_FDCWD, path, 0700, err) &&
           (cache_try(path, out, NULL) || (sw_path_remove(AT_FDCWD, path, err) && cache_try(path, out, err)));
}

bool sw_embeddings_compare(sw_context *context, const sw_embeddings *endpoint, const char *task,
                           const sw_strings *texts, sw_arena *arena, sw_meaning *out, sw_error **err)
{
    SW_AUTO(sw_http) http = sw_http_new(context);
    SW_AUTO(sw_db) cache = NULL;
    embedder model = {.endpoint = endpoint, .arena = arena, .http = http};
    const char *path = sw_path_join(arena, context->cache_dir, "find/embeddings-1.db");
    const char *summary = sw_text_summary(arena, sw_str_from(task), MAX_TASK_CHARACTERS);
    const float *task_vector = NULL;
    if (!embed(&model, &summary, 1, &task_vector, err) || !cache_open(path, &cache, err))
        return false;
    model.cache = cache;

    *out = (sw_meaning){.topic = SW_ARENA_ARRAY(arena, float, texts->count), .weight = VOTES};
    SW_VEC(size_t) missing = {0};
    for (size_t i = 0; i < texts->count; i++)
        if (!compare_cached(&model, task_vector, texts->items[i], &out->topic[i]))
            SW_PUSH(arena, &missing, i);
    for (size_t done = 0; done < missing.count;) {
        size_t count = SW_MIN(missing.count - done, (size_t)BATCH_TEXTS);
        if (!sw_context_proceed(context, err) ||
            !compare_batch(&model, task_vector, texts, missing.items + done, count, out->topic, err))
            return false;
        done += count;
        sw_context_progress(context, "Embedding skills", done, missing.count);
    }
    return true;
}
