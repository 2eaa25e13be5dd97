/* An installed skill, as `list`, `which` and `info` show it. */
#include "swpm/cli/describe.h"
#include "swpm/project/shadows.h"

static const char *state_name(const sw_installed *skill)
{
    if (skill->problem)
        return "unreadable";
    if (skill->status.state != SW_RELEASE_LIVE)
        return sw_release_state_name(skill->status.state);
    if (skill->drift)
        return "not_as_locked";
    return skill->takes_over && !skill->takeover_allowed ? "takeover" : "ok";
}

static json_t *place_to_json(const sw_installed *skill)
{
    return json_pack("{s:s, s:o, s:s, s:o}", "name", skill->name, "version", sw_json_from_text(skill->version), "tier",
                     sw_tier_name(skill->tier), "path", sw_json_from_text(skill->path));
}

json_t *cli_installed_to_json(const sw_installed *skill)
{
    json_t *object = place_to_json(skill), *shadows = json_array();
    for (const sw_installed *hidden = skill->hides; hidden; hidden = hidden->hides)
        json_array_append_new(shadows, place_to_json(hidden));
    sw_json_set_text(object, "description", skill->description);
    json_object_set_new(object, "shadows", shadows);
    sw_json_set_text(object, "state", state_name(skill));
    const sw_record *record = skill->record;
    json_object_set_new(object, "signed", json_boolean(record && record->signer));
    if (record) {
        sw_json_set_text(object, sw_pin_kind_name(record->pin.kind), record->pin.source);
        sw_json_set_text(object, "commit", record->pin.commit);
        sw_json_set_text(object, "publisher", record->signer);
        sw_json_set_text(object, "content", record->pin.content);
    }
    return object;
}

const char *cli_installed_source(cli_context *cli, const sw_installed *skill)
{
    const char *source = skill->tier == SW_TIER_BUILTIN ? "shipped"
                         : skill->record                ? skill->record->pin.source
                                                        : "folder";
    const char *state = state_name(skill);
    if (sw_equal(state, "ok") && skill->tier != SW_TIER_BUILTIN && !(skill->record && skill->record->signer))
        state = "unsigned";
    return sw_equal(state, "ok") ? source : sw_arena_format(cli->arena, "%s (%s)", source, state);
}

void cli_warn_about(cli_context *cli, const sw_installed *skill)
{
    SW_AUTO(sw_error) refusal = NULL;
    const bool offered = skill->problem || sw_installed_is_offered(skill, &refusal);
    if (!offered)
        sw_context_warn(cli->context, "%s; %s", refusal->messages[0], refusal->hint);
    for (const sw_installed *hidden = skill->hides; hidden; hidden = hidden->hides)
        if (offered || hidden != skill->takes_over)
            sw_context_note(cli->context, "%s", sw_shadow_text(cli->arena, skill, hidden));
}
