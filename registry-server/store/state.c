/* The state file. */
#include "registry-server/store/state.h"
#include "format/support/file.h"
#include "registry-server/store/journal.h"
#include <errno.h>
#include <inttypes.h>

enum { END_DIGITS = 20 };

static const char *boot_lines(store *registry)
{
    if (!registry->boot_lines)
        registry->boot_lines = sw_state_boot_lines(registry->arena);
    return registry->boot_lines;
}

/* All that comes before the journal's end. */
static char *level_lines(store *registry, sw_str head)
{
    const sw_digest digest = sw_sha256(head);
    return sw_arena_format(registry->arena, "%shead %s\njournal ", boot_lines(registry), sw_digest_hex(&digest).text);
}

static sw_str read_state(store *registry)
{
    SW_AUTO_BUF sw_buf state = {0};
    if (!sw_file_read(registry->private_fd, SW_STATE_FILE, SW_STATE_MAX_BYTES, &state, NULL))
        return SW_STR("");
    return sw_str_from(sw_arena_str(registry->arena, sw_buf_view(&state)));
}

bool store_state_is_level(store *registry, sw_str head)
{
    sw_str state = read_state(registry);
    return sw_str_take_prefix(&state, level_lines(registry, head)) &&
           sw_str_to_u64(sw_str_slice(state, 0, END_DIGITS), &registry->journal_end) &&
           journal_ends_at(registry, registry->journal_end);
}

bool store_state_is_of_this_boot(store *registry)
{
    return sw_str_starts_with(read_state(registry), boot_lines(registry));
}

bool store_state_set_level(store *registry, sw_str head, sw_error **err)
{
    /* Always of one length, so that it can be overwritten in place. */
    const char *text = sw_arena_format(registry->arena, "%s%0*" PRIu64 "\n", level_lines(registry, head), END_DIGITS,
                                       registry->journal_end);
    SW_AUTO_FD int fd = openat(registry->private_fd, SW_STATE_FILE, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0)
        return sw_error_set_errno(err, errno, "cannot open the registry's state file");
    return sw_fd_write_all(fd, sw_str_from(text), err);
}

bool store_state_clear(store *registry, sw_error **err)
{
    return sw_path_remove(registry->private_fd, SW_STATE_FILE, err);
}
