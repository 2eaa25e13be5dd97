/* Follows dependencies from the names that were asked for, a level in each round trip. */
#include "swpm/sources/mirror_choice.h"

typedef struct {
    sw_reader *reader;
    sw_arena *arena;
    sw_map *chosen;
    sw_map followed; /* Each "NAME RANGE" that has been queued. */
    sw_mirror_wishes next;
} chooser;

sw_str sw_mirror_key(const sw_digest *package_digest)
{
    return (sw_str){(const char *)package_digest->bytes, SW_DIGEST_BYTES};
}

static void queue_dependencies(chooser *choice, const sw_entry *release)
{
    SW_EACH (dependency, &release->dependencies) {
        SW_AUTO_FREE char *key = sw_format("%s %s", dependency->name, dependency->range);
        if (dependency->optional || sw_map_find(&choice->followed, key))
            continue;
        sw_map_put(choice->arena, &choice->followed, sw_arena_text(choice->arena, key), release);
        SW_PUSH(choice->arena, &choice->next, (sw_mirror_wish){dependency->name, dependency->range, false});
    }
}

/* Every matching version is taken, since another project may have locked any of them. */
static bool grant(chooser *choice, const sw_mirror_wish *wish, bool *matched, sw_error **err)
{
    const sw_range *range = NULL;
    sw_entries releases = {0};
    if ((wish->range && !sw_range_parse(sw_str_from(wish->range), choice->arena, &range, err)) ||
        !sw_reader_releases(choice->reader, wish->name, &releases, err))
        return false;
    SW_EACH (release, &releases) {
        if (range && !sw_range_matches_text(range, (*release)->version))
            continue;
        *matched = true;
        sw_map_set(choice->arena, choice->chosen, sw_mirror_key(&(*release)->package_digest), *release);
        if (!wish->alone)
            queue_dependencies(choice, *release);
    }
    return true;
}

bool sw_mirror_choose(sw_reader *reader, const sw_mirror_wishes *wishes, sw_arena *arena, sw_map *chosen,
                      sw_error **err)
{
    chooser choice = {reader, arena, chosen, .next = *wishes};
    for (bool asked = true; choice.next.count > 0; asked = false) {
        const sw_mirror_wishes level = choice.next;
        choice.next = (sw_mirror_wishes){0};
        sw_strings names = {0};
        SW_EACH (wish, &level)
            SW_PUSH(arena, &names, wish->name);
        if (!sw_reader_load(reader, names.items, names.count, err))
            return false;
        SW_EACH (wish, &level) {
            bool matched = false;
            if (!grant(&choice, wish, &matched, err))
                return false;
            if (asked && !matched) {
                sw_error_raise(err, SW_FAILED, "not_found", "the registry has no `%s%s%s`", wish->name,
                               wish->range ? "@" : "", wish->range ? wish->range : "");
                return sw_error_hint(err, "`swpm search %s` shows what it has", wish->name);
            }
        }
    }
    return true;
}
