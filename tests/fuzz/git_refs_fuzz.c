/* A ref on the first line, and any listing of a remote after it. */
#include "swpm/sources/git_refs.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    sw_str ref, listing;
    sw_str_cut((sw_str){(const char *)data, size}, '\n', &ref, &listing);
    for (int unsettled = 0; unsettled < 2; unsettled++) {
        SW_AUTO(sw_error) err = NULL;
        const sw_git_source source = {
            .repository = "r", .ref = ref.length ? sw_arena_str(arena, ref) : NULL, .path = "", .unsettled = unsettled};
        sw_git_target target;
        const char *name;
        const bool found = sw_git_refs_choose(arena, listing, &source, &target, &name, &err);
        if (found ? !sw_git_is_commit(target.commit, !name) : !err)
            abort();
    }
    return 0;
}
