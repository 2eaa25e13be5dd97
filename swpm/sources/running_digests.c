/* Hashes a growing package file, a step at a time. */
#include "swpm/sources/running_digests.h"
#include "format/support/parallel.h"
#include <pthread.h>
#include <stdatomic.h>

enum {
    STEP_BYTES = 256 * 1024,
    START_BYTES = SW_ENVELOPE_MAX_BYTES + 2 * STEP_BYTES, /* By then the payload has begun. */
};

struct sw_running_digests {
    int fd;
    _Atomic uint64_t size;
    uint64_t offered; /* There has been a job for every step up to here. */
    uint64_t payload_offset;
    sw_pool *pool;        /* NULL until it has started. */
    pthread_mutex_t lock; /* Over everything below. */
    sw_hasher whole, payload;
    uint64_t offset;
    sw_buf scratch;
};

sw_running_digests *sw_running_digests_new(int fd)
{
    sw_running_digests *digests = SW_NEW(sw_running_digests);
    digests->fd = fd;
    pthread_mutex_init(&digests->lock, NULL);
    sw_hasher_start(&digests->whole);
    sw_hasher_start(&digests->payload);
    return digests;
}

void sw_running_digests_free(sw_running_digests *digests)
{
    if (!digests)
        return;
    sw_pool_free(digests->pool);
    pthread_mutex_destroy(&digests->lock);
    sw_buf_release(&digests->scratch);
    free(digests);
}

static bool hash_step(void *user, size_t index, size_t worker, sw_error **err)
{
    (void)index, (void)worker;
    sw_running_digests *digests = user;
    pthread_mutex_lock(&digests->lock);
    const sw_package so_far = {.source.fd = digests->fd, .size = digests->size};
    sw_str chunk;
    const bool read = sw_package_read(&so_far, digests->offset, STEP_BYTES, &digests->scratch, &chunk, err);
    if (read) {
        const size_t of_envelope = digests->payload_offset - SW_MIN(digests->offset, digests->payload_offset);
        sw_hasher_add_pair(&digests->whole, chunk, &digests->payload, sw_str_slice(chunk, of_envelope, SIZE_MAX));
        digests->offset += chunk.length;
    }
    pthread_mutex_unlock(&digests->lock);
    return read;
}

static void start(sw_running_digests *digests)
{
    SW_AUTO(sw_arena) scratch = sw_arena_new();
    sw_package package;
    if (!sw_package_open((sw_package_source){.fd = digests->fd}, scratch, &package, NULL))
        return;
    digests->payload_offset = package.payload_offset;
    digests->pool = sw_pool_new(hash_step, digests);
}

void sw_running_digests_follow(sw_running_digests *digests, uint64_t file_size)
{
    const uint64_t before = atomic_exchange(&digests->size, file_size);
    if (before < START_BYTES && file_size >= START_BYTES)
        start(digests);
    for (; digests->pool && digests->offered + STEP_BYTES <= file_size; digests->offered += STEP_BYTES)
        sw_pool_submit(digests->pool, 0);
}

bool sw_running_digests_finish(sw_running_digests *digests, uint64_t file_size, sw_package_digests *out)
{
    if (!digests->pool)
        return false;
    sw_pool_free(SW_STEAL(digests->pool));
    digests->size = file_size;
    while (digests->offset < file_size)
        if (!hash_step(digests, 0, 0, NULL))
            return false;
    *out = (sw_package_digests){sw_hasher_finish(&digests->whole), sw_hasher_finish(&digests->payload)};
    return true;
}
