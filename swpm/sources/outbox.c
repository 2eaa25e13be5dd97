/* Holds packages on disk until they are sent, so that publishing many takes little memory. */
#include "swpm/sources/outbox.h"
#include "swpm/sources/cache.h"
#include <pthread.h>
#include <unistd.h>

struct sw_outbox {
    sw_body file;
    pthread_mutex_t lock;
};

static void outbox_close(void *pointer)
{
    sw_outbox *outbox = pointer;
    sw_body_release(&outbox->file);
    pthread_mutex_destroy(&outbox->lock);
}

bool sw_outbox_open(sw_context *context, sw_arena *arena, sw_outbox **out, sw_error **err)
{
    sw_outbox *outbox = SW_ARENA_NEW(arena, sw_outbox);
    pthread_mutex_init(&outbox->lock, NULL);
    *out = sw_arena_own(arena, outbox, outbox_close);
    SW_AUTO(sw_cache) cache = sw_cache_new(context);
    if (!sw_body_move_to_file(&outbox->file, sw_cache_spool_dir(cache), err))
        return false;
    SW_AUTO_FREE char *path = SW_STEAL(outbox->file.spool_path);
    unlink(path);
    return true;
}

bool sw_outbox_add(sw_outbox *outbox, const sw_release *release, sw_change *out, sw_error **err)
{
    *out = (sw_change){.package_fd = outbox->file.fd};
    if (!sw_entry_draft_release(release, &out->draft, err))
        return false;
    const sw_package_source *source = &release->package.source;
    pthread_mutex_lock(&outbox->lock);
    out->package_offset = outbox->file.size;
    const bool written = source->fd > 0
                             ? sw_body_append_range(&outbox->file, source->fd, 0, release->package.size, NULL, err)
                             : sw_body_append(&outbox->file, source->bytes, NULL, err);
    pthread_mutex_unlock(&outbox->lock);
    return written;
}
