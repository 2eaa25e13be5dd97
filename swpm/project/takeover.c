/* Tells a takeover from a harmless shadow. */
#include "swpm/project/takeover.h"

static bool is_shipped(const sw_installed *skill)
{
    return skill->tier == SW_TIER_BUILTIN || (skill->record && skill->record->shipped);
}

static const char *signer(const sw_installed *skill)
{
    return skill->record ? skill->record->signer : NULL;
}

static bool have_one_publisher(const sw_installed *a, const sw_installed *b)
{
    if (is_shipped(a) || is_shipped(b))
        return is_shipped(a) && is_shipped(b);
    return sw_equal(signer(a), signer(b));
}

/* What cannot be hashed cannot be shown to be the same. */
static bool have_one_content(sw_inventory *inventory, sw_installed *a, sw_installed *b)
{
    const char *first, *second;
    return sw_installed_content(inventory, a, &first, NULL) && sw_installed_content(inventory, b, &second, NULL) &&
           sw_equal(first, second);
}

/* Consent to a global install holds wherever that is seen. */
sw_consent sw_takeover_consent(sw_inventory *inventory, const sw_installed *winner)
{
    const sw_project *project = winner->prefix ? winner->prefix->project : inventory->project;
    return (sw_consent){SW_CONSENT_SHADOW, project->root, winner->name, sw_installed_who(inventory, winner)};
}

bool sw_takeover_judge(sw_inventory *inventory, sw_installed *winner, sw_error **err)
{
    for (sw_installed *hidden = winner->hides; hidden && !winner->takes_over; hidden = hidden->hides)
        if ((is_shipped(hidden) || signer(hidden)) && !have_one_publisher(winner, hidden) &&
            !have_one_content(inventory, winner, hidden))
            winner->takes_over = hidden;
    if (!winner->takes_over)
        return true;
    const sw_consent consent = sw_takeover_consent(inventory, winner);
    return sw_consent_check(inventory->project->context, &consent, &winner->takeover_allowed, err);
}
