/* Tells whether a registry's state file is of this run of the machine. */
#include "keys/registry/private_folder.h"
#include "format/support/file.h"
#include "format/support/platform.h"

char *sw_state_boot_lines(sw_arena *arena)
{
    return sw_arena_format(arena, "swpm state 1\nboot %s\n", sw_platform_boot_id(arena));
}

bool sw_registry_awaits_recovery(const char *directory)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO_BUF sw_buf state = {0};
    const char *folder = sw_arena_format(arena, "%s" SW_PRIVATE_SUFFIX "/", directory);
    if (sw_file_read(AT_FDCWD, sw_arena_format(arena, "%s" SW_STATE_FILE, folder), SW_STATE_MAX_BYTES, &state, NULL))
        return !sw_str_starts_with(sw_buf_view(&state), sw_state_boot_lines(arena));
    return sw_file_exists(AT_FDCWD, sw_arena_format(arena, "%s" SW_JOURNAL_FILE, folder));
}
