/* Uses one handle of libswpm from several threads, through every function. Exits with 0 when all answers are right. */
#undef NDEBUG
#include <assert.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <swpm.h>

enum { THREADS = 4 };

static void expect(swpm_status wanted, const char *words, swpm_status status, char **json)
{
    if (status != wanted || !strstr(*json, words))
        fprintf(stderr, "wanted %d with %s, got %d with %s\n", wanted, words, status, *json);
    assert(status == wanted && strstr(*json, words));
    swpm_free(*json);
}

static bool agree(void *user, const char *question)
{
    return strstr(question, user) != NULL;
}

static void *use(void *handle)
{
    char *json = NULL;
    char arguments[64];
    char sum[32];
    const int number = (int)((size_t)&json / 4096 % 100000);
    snprintf(arguments, sizeof(arguments), "{\"a\": %d, \"b\": 1}", number);
    snprintf(sum, sizeof(sum), "{\"sum\":%d}", number + 1);
    const swpm_request add = {.skill = "add", .arguments = arguments};
    expect(SWPM_OK, sum, swpm_call(handle, &add, &json), &json);
    const swpm_request chain = {.chain = "plus", .arguments = arguments};
    expect(SWPM_OK, sum, swpm_call(handle, &chain, &json), &json);
    expect(SWPM_OK, "\"tier\":\"project\"", swpm_resolve(handle, "ADD", &json), &json);
    expect(SWPM_OK, "\"wipe\"", swpm_find(handle, "erase a disk", 1, &json), &json);
    expect(SWPM_OK, "available_skills", swpm_context(handle, NULL, NULL, 0, &json), &json);
    expect(SWPM_OK, "input_schema", swpm_declare(handle, "claude", "[\"add\"]", &json), &json);
    expect(SWPM_INVALID_ARGUMENTS, "problems", swpm_validate(handle, "add", "{}", &json), &json);

    swpm_request wipe = {.skill = "wipe", .arguments = "{\"target\": \"sda\"}"};
    expect(SWPM_NEEDS_CONSENT, "needs_confirmation", swpm_call(handle, &wipe, &json), &json);
    wipe.confirm = agree;
    wipe.user = "sda";
    swpm_job *job = swpm_job_start(handle, &wipe);
    const int ready = poll(&(struct pollfd){.fd = swpm_job_fd(job), .events = POLLIN}, 1, 60000);
    assert(ready == 1);
    expect(SWPM_OK, "wiped", swpm_job_finish(job, &json), &json);

    job = swpm_job_start(handle, &(swpm_request){.skill = "nap", .arguments = "{\"seconds\": 60}"});
    swpm_job_cancel(job);
    expect(SWPM_FAILED, "cancelled", swpm_job_finish(job, &json), &json);
    return NULL;
}

int main(void)
{
    swpm *handle = NULL;
    char *json = NULL;
    expect(SWPM_FAILED, "not_found", swpm_open(&(swpm_options){.project = "absent"}, &handle, &json), &json);
    expect(SWPM_OK, "root", swpm_open(NULL, &handle, &json), &json);
    expect(SWPM_USAGE, "exactly one", swpm_call(handle, &(swpm_request){0}, &json), &json);
    expect(SWPM_USAGE, "not JSON", swpm_validate(handle, "add", "{", &json), &json);
    expect(SWPM_USAGE, "name", swpm_resolve(handle, NULL, &json), &json);
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, use, handle);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    swpm_close(handle);
    return 0;
}
