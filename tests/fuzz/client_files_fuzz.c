/* Reads any bytes as a remembered head, a mirror's note, and a project's registries and policy. */
#include "format/yaml.h"
#include "swpm/sources/mirror_note.h"
#include "swpm/sources/registries.h"
#include "swpm/sources/registry_memory.h"
#include "swpm/state/policy.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void read_settings(sw_str text, sw_arena *arena)
{
    SW_AUTO(sw_context) context = NULL;
    SW_AUTO(json_t) settings = NULL;
    SW_AUTO(sw_error) err = NULL;
    if (!sw_yaml_parse_map(text, NULL, &settings, NULL) ||
        !sw_context_new(&(sw_context_options){.home = "/nonexistent"}, &context, NULL))
        return;
    sw_registries registries;
    if (sw_registries_load(context, settings, "/nonexistent", arena, &registries, &err)) {
        SW_EACH (config, &registries.all) {
            if (config->origin == SW_REGISTRY_PROJECT && (config->trusted_name || config->mirrors.count > 0))
                abort(); /* A project has given itself what only the user can. */
        }
    }
    const sw_policy *policy = NULL;
    if (sw_policy_load(context, settings, arena, &policy, &err) &&
        !sw_policy_check(policy, &(sw_policy_subject){.name = "a", .git_host = ""}, &err) && err->kind != SW_REFUSED)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const sw_str text = {(const char *)data, size};
    SW_AUTO(sw_arena) arena = sw_arena_new();
    sw_registry_memory memory;
    if (sw_registry_memory_parse(text, arena, &memory, NULL) && memory.head.length + memory.roots.length > size)
        abort();
    sw_mirror_note note;
    if (sw_mirror_note_parse(text, arena, &note, NULL)) {
        SW_AUTO_BUF sw_buf written = {0};
        sw_mirror_note_write(&note, &written);
        if (!sw_mirror_note_parse(sw_buf_view(&written), arena, &note, NULL))
            abort();
    }
    read_settings(text, arena);
    return 0;
}
