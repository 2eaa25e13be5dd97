/* The cache: files named by the SHA-256 of their bytes. */
#include "swpm/sources/cache.h"
#include "format/support/clock.h"
#include "format/support/path.h"
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

enum { ABANDONED_SPOOL_AGE = SW_DAY };

struct sw_cache {
    sw_context *context;
    sw_arena *arena;
    pthread_mutex_t lock; /* Over everything below. */
    const char *dir, *spool_dir;
    int dir_fd;  /* -1 until it is opened. */
    bool absent; /* Spares one failed call for each lookup. */
    atomic_bool warned;
};

sw_cache *sw_cache_new(sw_context *context)
{
    sw_cache *cache = SW_NEW(sw_cache);
    cache->context = context;
    cache->arena = sw_arena_new();
    cache->dir = sw_path_join(cache->arena, context->cache_dir, "objects-v1");
    cache->dir_fd = -1;
    pthread_mutex_init(&cache->lock, NULL);
    return cache;
}

void sw_cache_free(sw_cache *cache)
{
    if (!cache)
        return;
    if (cache->dir_fd >= 0)
        close(cache->dir_fd);
    pthread_mutex_destroy(&cache->lock);
    sw_arena_free(cache->arena);
    free(cache);
}

static int dir_for_reading(sw_cache *cache)
{
    pthread_mutex_lock(&cache->lock);
    if (cache->dir_fd < 0 && !cache->absent)
        cache->absent = !sw_dir_open(AT_FDCWD, cache->dir, &cache->dir_fd, NULL);
    const int fd = cache->absent ? -1 : cache->dir_fd;
    pthread_mutex_unlock(&cache->lock);
    return fd;
}

static bool dir_for_writing(sw_cache *cache, int *out_fd, sw_error **err)
{
    pthread_mutex_lock(&cache->lock);
    /* Private, because packages from a private registry end up here. */
    const bool opened = cache->dir_fd >= 0 || (sw_dir_make(AT_FDCWD, cache->dir, 0700, err) &&
                                               sw_dir_open(AT_FDCWD, cache->dir, &cache->dir_fd, err));
    cache->absent = !opened;
    *out_fd = cache->dir_fd;
    pthread_mutex_unlock(&cache->lock);
    return opened;
}

bool sw_cache_peek(sw_cache *cache, const sw_digest *digest, sw_body *out)
{
    const int dir_fd = dir_for_reading(cache);
    bool found = false;
    return dir_fd >= 0 && sw_body_open(dir_fd, sw_digest_hex(digest).text, UINT64_MAX, true, out, &found, NULL) &&
           found;
}

bool sw_cache_confirm(sw_cache *cache, const sw_digest *digest, const sw_body *body)
{
    sw_digest actual;
    if (sw_body_digest(body, &actual, NULL) && sw_digest_equal(&actual, digest))
        return true;
    unlinkat(dir_for_reading(cache), sw_digest_hex(digest).text, 0);
    return false;
}

bool sw_cache_get(sw_cache *cache, const sw_digest *digest, sw_body *out)
{
    SW_AUTO_BODY sw_body body = {0};
    if (!sw_cache_peek(cache, digest, &body) || !sw_cache_confirm(cache, digest, &body))
        return false;
    *out = sw_body_take(&body);
    return true;
}

bool sw_cache_has(sw_cache *cache, const sw_digest *digest)
{
    const int dir_fd = dir_for_reading(cache);
    return dir_fd >= 0 && sw_file_exists(dir_fd, sw_digest_hex(digest).text);
}

static bool store(int dir_fd, const char *name, sw_body *body, sw_error **err)
{
    if (body->spool_path && renameat(AT_FDCWD, body->spool_path, dir_fd, name) == 0) {
        free(SW_STEAL(body->spool_path));
        return true;
    }
    /* Written in place and never truncated: whoever else writes this name writes these same bytes. */
    SW_AUTO_FD int fd = openat(dir_fd, name, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (fd < 0)
        return sw_error_set_errno(err, errno, "cannot make a file");
    if (sw_body_write(body, fd, err))
        return true;
    unlinkat(dir_fd, name, 0);
    return false;
}

void sw_cache_put(sw_cache *cache, const sw_digest *digest, sw_body *body)
{
    SW_AUTO(sw_error) failure = NULL;
    int dir_fd = -1;
    if (dir_for_writing(cache, &dir_fd, &failure) && store(dir_fd, sw_digest_hex(digest).text, body, &failure))
        return;
    SW_AUTO_FREE char *cause = sw_error_text(failure);
    if (!atomic_exchange(&cache->warned, true))
        sw_context_warn(cache->context, "downloads are not kept in `%s`: %s", cache->dir, cause);
}

/* A download that was killed leaves its file behind. */
static void remove_abandoned(sw_arena *arena, const char *dir)
{
    sw_strings names = {0};
    if (!sw_dir_list(AT_FDCWD, dir, arena, &names, NULL))
        return;
    SW_EACH (name, &names) {
        const char *path = sw_path_join(arena, dir, *name);
        struct stat status;
        if (lstat(path, &status) == 0 && sw_clock_now() - status.st_mtime > ABANDONED_SPOOL_AGE)
            unlink(path);
    }
}

const char *sw_cache_spool_dir(sw_cache *cache)
{
    pthread_mutex_lock(&cache->lock);
    if (!cache->spool_dir) {
        const char *dir = sw_path_join(cache->arena, cache->context->cache_dir, "downloads");
        if (sw_dir_make(AT_FDCWD, dir, 0700, NULL) && access(dir, W_OK) == 0) {
            remove_abandoned(cache->arena, dir);
            cache->spool_dir = dir;
        } else if (!sw_dir_make_temporary(cache->arena, NULL, &cache->spool_dir, NULL)) {
            cache->spool_dir = dir; /* The first large download reports why it cannot be written. */
        }
    }
    const char *dir = cache->spool_dir;
    pthread_mutex_unlock(&cache->lock);
    return dir;
}
