/* Keeps the user's consent to takeovers. */
#include "swpm/project/shadows.h"
#include "format/support/file.h"
#include "swpm/project/takeover.h"
#include "swpm/state/receipts.h"

static bool give(sw_context *context, const sw_consent *consent, sw_error **err)
{
    SW_AUTO_BUF sw_buf members = {0};
    sw_receipt_add_text(&members, "who", consent->who);
    const sw_receipt receipt = {"allow", consent->project, consent->subject, .members = sw_buf_view(&members)};
    return sw_consent_give(context, consent, err) && sw_receipts_record(context, &receipt, 1, err);
}

bool sw_shadows_allow(sw_inventory *inventory, sw_installed *winner, sw_error **err)
{
    const sw_consent consent = sw_takeover_consent(inventory, winner);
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
