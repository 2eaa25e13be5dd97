/* Any text as the files of other installers. A NUL ends apm's manifest and starts its lock. */
#include "swpm/sources/import.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO(sw_error) err = NULL;
    sw_str text, lock;
    sw_str_cut((sw_str){(const char *)data, size}, '\0', &text, &lock);
    sw_import import = {0};
    if (!sw_import_skills_lock(arena, text, &import, &err) && !sw_import_apm(arena, text, lock, &import, &err))
        return 0;
    SW_EACH (source, &import.sources)
        if (!source->spec)
            abort();
    SW_EACH (copy, &import.copies)
        if (strpbrk(copy->name, "/."))
            abort();
    return 0;
}
