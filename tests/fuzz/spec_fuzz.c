/* Any text as a source: what is accepted must be safe to hand to git. */
#include "swpm/sources/spec.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO(sw_error) err = NULL;
    const char *text = sw_arena_str(arena, (sw_str){(const char *)data, size});
    sw_spec spec;
    sw_spec_suggest_git(arena, text);
    if (!sw_spec_parse(arena, text, &spec, &err) || spec.kind != SW_SPEC_GIT)
        return 0;
    const sw_git_source *git = &spec.git;
    const bool has_option = git->url[0] == '-' || git->host[0] == '-' || (git->ref && git->ref[0] == '-');
    const bool names_helper = sw_str_starts_with(sw_str_from(strchr(git->url, ':')), "::");
    const bool leaves = strstr(sw_arena_format(arena, "/%s/", git->path), "/../") != NULL;
    if (has_option || names_helper || leaves || strchr(sw_git_source_text(arena, git), '\n'))
        abort();
    sw_git_source_name(arena, git);
    return 0;
}
