/* Works out a skill's labels. */
#include "registry-server/database/labels.h"
#include "format/name.h"
#include "format/support/codec.h"
#include "format/support/text.h"

static const char *const ACCESS_NAMES[] = {"network", "files", "programs", "secrets"};

const char *label_kind(const sw_skill *skill)
{
    if (skill->entry_kind != SW_ENTRY_NONE)
        return "tool";
    return skill->instructions_file ? "instructions" : "data";
}

unsigned label_access(const sw_skill *skill)
{
    const sw_permissions *asked = &skill->permissions;
    const bool asks[SW_COUNT(ACCESS_NAMES)] = {asked->network, asked->read.count + asked->write.count > 0,
                                               asked->exec.count > 0, skill->env_vars.count > 0};
    unsigned access = 0;
    for (size_t i = 0; i < SW_COUNT(asks); i++)
        access |= (unsigned)asks[i] << i;
    return access;
}

sw_strings label_access_names(sw_arena *arena, unsigned access)
{
    sw_strings names = {0};
    for (size_t i = 0; i < SW_COUNT(ACCESS_NAMES); i++)
        if (access & (1U << i))
            SW_PUSH(arena, &names, ACCESS_NAMES[i]);
    if (names.count == 0)
        SW_PUSH(arena, &names, "none");
    return names;
}

sw_strings label_tags(sw_arena *arena, const sw_skill *skill)
{
    sw_strings tags = {0};
    for (size_t i = 0; i < skill->tags.count && tags.count < LABEL_MAX_TAGS; i++) {
        const sw_str written = sw_str_from(skill->tags.items[i]);
        const char *folded = NULL;
        if (!sw_name_parse(written, arena, &folded, NULL))
            folded = sw_text_summary(arena, written, SW_NAME_PART_MAX);
        if (*folded)
            sw_strings_add_once(arena, &tags, folded);
    }
    return tags;
}

sw_digest_text label_publisher(const sw_public_key *key)
{
    _Static_assert(sizeof(*key) == SW_DIGEST_BYTES, "a key's hex fits a digest's text");
    sw_digest_text hex;
    sw_hex_encode(key->bytes, sizeof(key->bytes), hex.text);
    return hex;
}
