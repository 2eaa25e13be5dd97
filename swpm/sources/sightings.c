/* One small file in the cache for each content and folder. */
#include "swpm/sources/sightings.h"
#include "format/support/file.h"
#include "swpm/sources/git_refs.h"

static char *file_of(const sw_context *context, const sw_pin *pin)
{
    SW_AUTO_FREE char *what = sw_format("%s %s", pin->content, pin->path ? pin->path : "");
    const sw_digest key = sw_sha256(sw_str_from(what));
    return sw_format("%s/sightings/%s", context->cache_dir, sw_digest_hex(&key).text);
}

void sw_sighting_note(const sw_context *context, const sw_pin *pin)
{
    SW_AUTO_FREE char *file = file_of(context, pin);
    if (!sw_file_write(AT_FDCWD, file, sw_str_from(pin->commit), SW_WRITE_PRIVATE, NULL))
        return; /* The next look fetches. */
}

const char *sw_sighting_commit(const sw_context *context, const sw_pin *pin, sw_arena *arena)
{
    SW_AUTO_FREE char *file = file_of(context, pin);
    SW_AUTO_BUF sw_buf commit = {0};
    return sw_file_read(AT_FDCWD, file, SW_GIT_COMMIT_LENGTH, &commit, NULL) ? sw_arena_str(arena, sw_buf_view(&commit))
                                                                             : NULL;
}
