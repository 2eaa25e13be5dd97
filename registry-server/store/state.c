/* The state file. */
#include "registry-server/store/state.h"
#include "format/support/file.h"
#include "format/support/platform.h"
#include "registry-server/store/journal.h"
#include <errno.h>
#include <inttypes.h>

#define STATE_FILE "state"
enum { STATE_MAX_BYTES = 1024 };

static char *boot_lines(store *registry)
{
    return sw_arena_format(registry->arena, "swpm state 1\nboot %s\n", sw_platform_boot_id(registry->arena));
}

/* Always of one length, so that it can be overwritten in place. */
static char *level_text(store *registry, sw_str head)
{
    const sw_digest digest = sw_sha256(head);
    return sw_arena_format(registry->arena, "%sjournal %020" PRIu64 "\nhead %s\n", boot_lines(registry),
                           journal_size(registry), sw_digest_hex(&digest).text);
}

static bool state_starts_with(const store *registry, const char *text)
{
    SW_AUTO_BUF sw_buf state = {0};
    return sw_file_read(registry->private_fd, STATE_FILE, STATE_MAX_BYTES, &state, NULL) &&
           sw_str_starts_with(sw_buf_view(&state), text);
}

bool store_state_is_level(store *registry, sw_str head)
{
    return state_starts_with(registry, level_text(registry, head));
}

bool store_state_is_of_this_boot(store *registry)
{
    return state_starts_with(registry, boot_lines(registry));
}

bool store_state_set_level(store *registry, sw_str head, sw_error **err)
{
    SW_AUTO_FD int fd = openat(registry->private_fd, STATE_FILE, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0)
        return sw_error_set_errno(err, errno, "cannot open the registry's state file");
    return sw_fd_write_all(fd, sw_str_from(level_text(registry, head)), err);
}

bool store_state_clear(store *registry, sw_error **err)
{
    return sw_path_remove(registry->private_fd, STATE_FILE, err);
}
