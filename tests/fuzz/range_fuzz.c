/* A range, a newline and a version. A range that matches is not impossible, and what normalizes parses. */
#include "format/version.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO(sw_error) err = NULL;
    sw_str range_text, version_text;
    sw_str_cut((sw_str){(const char *)data, size}, '\n', &range_text, &version_text);
    const sw_range *range;
    const char *normal;
    sw_version version;
    if (!sw_range_parse(range_text, arena, &range, &err) || !sw_version_normalize(version_text, arena, &normal, &err))
        return 0;
    if (!sw_version_parse(sw_str_from(normal), &version, &err) ||
        (sw_range_is_impossible(range) && sw_range_matches(range, &version)))
        abort();
    return 0;
}
