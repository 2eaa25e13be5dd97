/* Whether a model may be offered a skill, and the instructions to hand it. */
#include "swpm/agent/offered.h"
#include "format/support/file.h"

const sw_skill *sw_offered_skill(sw_inventory *inventory, sw_installed *installed, sw_error **err)
{
    const sw_skill *skill = NULL;
    if (!sw_installed_is_offered(installed, err) || !sw_installed_skill(inventory, installed, &skill, err))
        return NULL;
    if (!skill->user_only)
        return skill;
    sw_error_refuse(err, "user_only", "`%s` is not offered to models: it sets `disable-model-invocation`", skill->name);
    return NULL;
}

bool sw_installed_load_verified(sw_inventory *inventory, sw_installed *installed, const sw_skill **out, sw_error **err)
{
    const sw_skill *cached = NULL;
    SW_AUTO(sw_tree) tree = NULL;
    if (!sw_installed_verify(inventory, installed, err) || !sw_installed_skill(inventory, installed, &cached, err) ||
        !sw_tree_open_folder(AT_FDCWD, installed->path, NULL, &tree, err))
        return false;
    const sw_skill_options options = {
        .name = cached->name, .version = cached->version, .supplement = cached->supplement};
    sw_skill *skill = NULL;
    const bool loaded = sw_skill_load(tree, &options, inventory->arena, &skill, err);
    *out = skill;
    return loaded;
}
