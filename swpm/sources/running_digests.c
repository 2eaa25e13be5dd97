/* Hashes a growing package file, a step at a time. */
#include "swpm/sources/running_digests.h"
#include "format/support/parallel.h"
#include <pthread.h>
#include <stdatomic.h>

enum {
    STEP_BYTES = 256 * 1024,
    START_BYTES = SW_ENVELOPE_MAX_BYTES + 2 * STEP_BYTES, /* By then the payload has begun. */
};
enum { WHOLE, PAYLOAD, STREAM_COUNT };

typedef struct {
    pthread_mutex_t lock;
    sw_hasher hasher;
    uint64_t offset;
    sw_buf scratch;
} stream;

struct sw_running_digests {
    int fd;
    _Atomic uint64_t size;
    uint64_t offered; /* Each stream has had a job for every step up to here. */
    stream streams[STREAM_COUNT];
    sw_pool *pool; /* NULL until it has started. */
};

sw_running_digests *sw_running_digests_new(int fd)
{
    sw_running_digests *digests = SW_NEW(sw_running_digests);
    digests->fd = fd;
    for (stream *each = digests->streams; each < digests->streams + STREAM_COUNT; each++) {
        pthread_mutex_init(&each->lock, NULL);
        sw_hasher_start(&each->hasher);
    }
    return digests;
}

void sw_running_digests_free(sw_running_digests *digests)
{
    if (!digests)
        return;
    sw_pool_free(digests->pool);
    for (stream *each = digests->streams; each < digests->streams + STREAM_COUNT; each++) {
        pthread_mutex_destroy(&each->lock);
        sw_buf_release(&each->scratch);
    }
    free(digests);
}

static bool hash_step(void *user, size_t index, size_t worker, sw_error **err)
{
    (void)worker;
    sw_running_digests *digests = user;
    stream *own = &digests->streams[index];
    pthread_mutex_lock(&own->lock);
    const sw_package so_far = {.source.fd = digests->fd, .size = digests->size};
    sw_str chunk;
    const bool read = sw_package_read(&so_far, own->offset, STEP_BYTES, &own->scratch, &chunk, err);
    if (read) {
        sw_hasher_add(&own->hasher, chunk.data, chunk.length);
        own->offset += chunk.length;
    }
    pthread_mutex_unlock(&own->lock);
    return read;
}

static bool hash_rest(void *user, size_t index, size_t worker, sw_error **err)
{
    const sw_running_digests *digests = user;
    while (digests->streams[index].offset < digests->size)
        if (!hash_step(user, index, worker, err))
            return false;
    return true;
}

static void start(sw_running_digests *digests)
{
    SW_AUTO(sw_arena) scratch = sw_arena_new();
    sw_package package;
    if (!sw_package_open((sw_package_source){.fd = digests->fd}, scratch, &package, NULL))
        return;
    digests->streams[PAYLOAD].offset = package.payload_offset;
    digests->pool = sw_pool_new(hash_step, digests);
}

void sw_running_digests_follow(sw_running_digests *digests, uint64_t file_size)
{
    const uint64_t before = atomic_exchange(&digests->size, file_size);
    if (before < START_BYTES && file_size >= START_BYTES)
        start(digests);
    for (; digests->pool && digests->offered + STEP_BYTES <= file_size; digests->offered += STEP_BYTES)
        for (size_t i = 0; i < STREAM_COUNT; i++)
            sw_pool_submit(digests->pool, i);
}

bool sw_running_digests_finish(sw_running_digests *digests, uint64_t file_size, sw_package_digests *out)
{
    if (!digests->pool)
        return false;
    sw_pool_free(SW_STEAL(digests->pool));
    digests->size = file_size;
    if (!sw_parallel_for(STREAM_COUNT, hash_rest, digests, NULL))
        return false;
    *out = (sw_package_digests){sw_hasher_finish(&digests->streams[WHOLE].hasher),
                                sw_hasher_finish(&digests->streams[PAYLOAD].hasher)};
    return true;
}
