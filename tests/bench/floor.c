/* The least that an install can do, for the benchmark to measure against.
 *
 *     floor stat LIST                stats each listed path, on all cores
 *     floor fetch LIST               loads libcurl and fetches each listed URL
 *     floor unpack LIST OUT [CACHE]  hashes, verifies, caches, inflates and writes each listed package, on all cores
 *     floor download LIST OUT CACHE  both: unpacks each listed URL as it arrives
 *
 * With --tuned before those, it loads libcurl on two threads, as swpm does. */
#include "format/support/file.h"
#include "format/support/pages.h"
#include "format/support/parallel.h"
#include "format/support/platform.h"
#include "keys/release.h"
#include "swpm/sources/client_packages.h"
#include "swpm/sources/curl_library.h"
#include <stdio.h>

enum { PATHS_PER_JOB = 64, CONNECTIONS = 4 };

typedef struct {
    sw_strings lines;
    sw_body *downloads; /* One for each line, if they are URLs. */
    int out_fd, cache_fd;
    sw_package_reader *readers[SW_MAX_WORKERS];
} floor_job;

static bool stat_some(void *user, size_t index, size_t worker, sw_error **err)
{
    (void)worker;
    const sw_strings *paths = &((floor_job *)user)->lines;
    for (size_t i = index * PATHS_PER_JOB; i < SW_MIN((index + 1) * PATHS_PER_JOB, paths->count); i++)
        if (!sw_file_exists(AT_FDCWD, paths->items[i]))
            return sw_error_set(err, "`%s` is missing", paths->items[i]);
    return true;
}

static size_t receive(const char *bytes, size_t size, size_t count, void *body)
{
    return sw_body_append(body, (sw_str){bytes, size * count}, NULL, NULL) ? size * count : 0;
}

static void request(const sw_curl *curl, CURLM *multi, CURL *easy, const floor_job *job, size_t index)
{
    curl->curl_easy_setopt(easy, CURLOPT_URL, job->lines.items[index]);
    curl->curl_easy_setopt(easy, CURLOPT_FAILONERROR, 1L);
    curl->curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl->curl_easy_setopt(easy, CURLOPT_BUFFERSIZE, 96L * 1024);
    curl->curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, receive);
    curl->curl_easy_setopt(easy, CURLOPT_WRITEDATA, &job->downloads[index]);
    curl->curl_easy_setopt(easy, CURLOPT_PRIVATE, &job->downloads[index]);
    curl->curl_multi_add_handle(multi, easy);
}

/* With no pool to hand them to, one after the other over one connection. */
static bool fetch_all(const floor_job *job, sw_pool *pool, sw_error **err)
{
    const sw_curl *curl = sw_curl_load(err);
    if (!curl)
        return false;
    CURLM *multi = curl->curl_multi_init();
    size_t asked = 0, arrived = 0;
    while (asked < SW_MIN(job->lines.count, pool ? CONNECTIONS : 1U))
        request(curl, multi, curl->curl_easy_init(), job, asked++);
    for (int count; arrived < job->lines.count && curl->curl_multi_perform(multi, &count) == CURLM_OK;) {
        const size_t before = arrived;
        for (const CURLMsg *message; (message = curl->curl_multi_info_read(multi, &count)); arrived++) {
            CURL *easy = message->easy_handle;
            if (message->data.result != CURLE_OK)
                return sw_error_set(err, "%s", curl->curl_easy_strerror(message->data.result));
            sw_body *body = NULL;
            curl->curl_easy_getinfo(easy, CURLINFO_PRIVATE, &body);
            curl->curl_multi_remove_handle(multi, easy);
            if (asked < job->lines.count)
                request(curl, multi, easy, job, asked++);
            if (pool && sw_pool_submit(pool, (size_t)(body - job->downloads)) &&
                sw_pool_backlog(pool) > SW_MAX_WAITING_PACKAGES)
                sw_pool_help(pool);
        }
        if (arrived == before)
            curl->curl_multi_poll(multi, NULL, 0, 1000, NULL);
    }
    return arrived == job->lines.count;
}

typedef struct {
    int cache_fd;
    sw_arena *arena;
    sw_body body;
    sw_digest_text name;
    sw_release release;
} package;

/* The publisher's signature and digest; or the registry's digest, and the cache. */
static bool check(void *user, size_t pass, size_t worker, sw_error **err)
{
    (void)worker;
    package *p = user;
    sw_digest digest;
    if (pass == 0)
        return sw_release_open(sw_body_package(&p->body), p->arena, &p->release, err);
    if (!sw_body_digest(&p->body, &digest, err))
        return false;
    p->name = sw_digest_hex(&digest);
    SW_AUTO_FD int fd = p->cache_fd < 0 ? -1 : openat(p->cache_fd, p->name.text, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    return fd < 0 || sw_body_write(&p->body, fd, err);
}

static bool unpack_one(void *user, size_t index, size_t worker, sw_error **err)
{
    floor_job *job = user;
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO_BODY sw_body body = sw_body_take(&job->downloads[index]);
    bool found;
    if (!body.size && !sw_body_open(AT_FDCWD, job->lines.items[index], SW_PACKAGE_MAX_BYTES, true, &body, &found, err))
        return false;
    sw_body_finish_hashing(&body);
    package p = {job->cache_fd, arena, body};
    if (!sw_parallel_for_light(2, body.size > SW_TWO_THREAD_PACKAGE_BYTES ? 1 : SIZE_MAX, check, &p, err))
        return false;
    if (!job->readers[worker])
        job->readers[worker] = sw_package_reader_new();
    SW_AUTO(sw_tree) tree = sw_release_tree(&p.release, job->readers[worker]);
    SW_AUTO_FD int fd = -1;
    const sw_tree_pass_options options = {.threads = true, .expected_bytes = p.release.unpacked_size};
    sw_file_list files;
    return sw_dir_make(job->out_fd, p.name.text, 0777, err) && sw_dir_open(job->out_fd, p.name.text, &fd, err) &&
           sw_tree_unpack(tree, fd, &options, arena, &files, err) && sw_release_check_files(&p.release, &files, err);
}

static bool open_new_folder(const char *path, int *fd, sw_error **err)
{
    return !path || (sw_dir_make(AT_FDCWD, path, 0777, err) && sw_dir_open(AT_FDCWD, path, fd, err));
}

static bool run(char **arguments, sw_error **err)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO_BUF sw_buf list = {0};
    floor_job job = {.cache_fd = -1};
    if (!sw_file_read(AT_FDCWD, arguments[1], 64 * SW_MIB, &list, err))
        return false;
    sw_str rest = sw_buf_view(&list);
    for (sw_str line; sw_str_next_line(&rest, &line);)
        SW_PUSH(arena, &job.lines, sw_arena_str(arena, line));
    if (sw_equal(arguments[0], "stat"))
        return sw_parallel_for_light(job.lines.count / PATHS_PER_JOB + 1, 2, stat_some, &job, err);
    job.downloads = SW_ARENA_ARRAY(arena, sw_body, job.lines.count);
    if (sw_equal(arguments[0], "fetch"))
        return fetch_all(&job, NULL, err);
    if (!open_new_folder(arguments[2], &job.out_fd, err) || !open_new_folder(arguments[3], &job.cache_fd, err))
        return false;
    if (sw_equal(arguments[0], "unpack"))
        return sw_parallel_for(job.lines.count, unpack_one, &job, err);
    SW_AUTO(sw_pool) pool = sw_pool_new(unpack_one, &job);
    return fetch_all(&job, pool, err) && sw_pool_finish(pool, err);
}

int main(int argc, char **argv)
{
    SW_AUTO(sw_error) err = NULL;
    sw_prefer_large_heap_pages();
    if (argc > 1 && sw_equal(argv[1], "--tuned")) {
        sw_curl_await(NULL);
        argc--, argv++;
    }
    if (argc < 3 || (argc < 4 && (sw_equal(argv[1], "unpack") || sw_equal(argv[1], "download"))))
        return SW_USAGE;
    if (run(argv + 1, &err))
        sw_platform_exit(0);
    fprintf(stderr, "floor: %s\n", err ? err->messages[0] : "failed");
    return 1;
}
