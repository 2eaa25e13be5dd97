/* Where a registry keeps what must never be served. */
#include "registry-server/store/layout.h"
#include "format/support/path.h"

char *store_private_path(sw_arena *arena, const char *directory)
{
    const char *chosen = getenv(SW_PRIVATE_VARIABLE);
    if (chosen && chosen[0])
        return sw_path_resolve(arena, chosen);
    /* Resolved first: `skills/` and `.` must not give a folder inside the public one. */
    return sw_arena_format(arena, "%s" SW_PRIVATE_SUFFIX, sw_path_resolve(arena, directory));
}
