/* Tells a takeover from a harmless shadow. */
#include "swpm/project/shadows.h"
#include "format/support/file.h"
#include "swpm/state/consents.h"
#include "swpm/state/receipts.h"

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
static sw_consent consent_for(sw_inventory *inventory, const sw_installed *winner)
{
    const sw_project *project = winner->prefix ? winner->prefix->project : inventory->project;
    return (sw_consent){SW_CONSENT_SHADOW, project->root, winner->name, sw_installed_who(inventory, winner)};
}

bool sw_shadows_judge(sw_inventory *inventory, sw_installed *winner, sw_error **err)
{
    for (sw_installed *hidden = winner->hides; hidden && !winner->takes_over; hidden = hidden->hides)
        if ((is_shipped(hidden) || signer(hidden)) && !have_one_publisher(winner, hidden) &&
            !have_one_content(inventory, winner, hidden))
            winner->takes_over = hidden;
    if (!winner->takes_over)
        return true;
    const sw_consent consent = consent_for(inventory, winner);
    return sw_consent_check(inventory->project->context, &consent, &winner->takeover_allowed, err);
}

static bool give(sw_context *context, const sw_consent *consent, sw_error **err)
{
    SW_AUTO_BUF sw_buf members = {0};
    sw_receipt_add_text(&members, "who", consent->who);
    const sw_receipt receipt = {"allow", consent->project, consent->subject, .members = sw_buf_view(&members)};
    return sw_consent_give(context, consent, err) && sw_receipts_record(context, &receipt, 1, err);
}

bool sw_shadows_allow(sw_inventory *inventory, sw_installed *winner, sw_error **err)
{
    const sw_consent consent = consent_for(inventory, winner);
    winner->takeover_allowed = give(inventory->project->context, &consent, err);
    return winner->takeover_allowed;
}

static char *refusal_path(const sw_project *project, const char *name)
{
    SW_AUTO_FREE char *subject = sw_format("%s %s", name, project->root);
    const sw_digest key = sw_sha256(sw_str_from(subject));
    return sw_format("%s/takeovers/%.32s", project->context->cache_dir, sw_digest_hex(&key).text);
}

bool sw_shadows_note_refusal(sw_inventory *inventory, const sw_installed *winner)
{
    SW_AUTO_FREE char *path = refusal_path(inventory->project, winner->name);
    return sw_file_write(AT_FDCWD, path, sw_str_from(sw_installed_who(inventory, winner)), SW_WRITE_PRIVATE, NULL);
}

bool sw_shadows_allow_refused(sw_project *project, const char *name, sw_buf *who, sw_error **err)
{
    SW_AUTO_FREE char *path = refusal_path(project, name);
    if (!sw_file_read_optional(AT_FDCWD, path, SW_MIB, who, NULL, err))
        return false;
    return !who->length ||
           (give(project->context, &(sw_consent){SW_CONSENT_SHADOW, project->root, name, who->data}, err) &&
            sw_path_remove(AT_FDCWD, path, err));
}
