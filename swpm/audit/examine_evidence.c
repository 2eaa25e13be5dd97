/* Follows the chain from a skill's recorded hashes to its signature, its log entry and the lock, with no network. */
#include "swpm/audit/examine.h"

static bool check_pin(const sw_audit_scope *scope, const sw_record *record, const sw_details *details, sw_error **err)
{
    const sw_pin *pin = sw_lock_find(&scope->lock, record->pin.name);
    if (!sw_files_have_content(&details->files, record->pin.content))
        return sw_error_set(err, "its recorded hashes do not add up to its content digest");
    if (!pin)
        return sw_error_set(err, "it is installed, but `" SW_LOCK_FILE "` does not list it");
    if (!sw_equal(pin->content, record->pin.content) || !sw_equal(pin->version, record->pin.version))
        return sw_error_set(err, "`" SW_LOCK_FILE "` pins another version or other content than is installed");
    if (pin->publisher && !sw_equal(pin->publisher, record->signer))
        return sw_error_set(err, "`" SW_LOCK_FILE "` pins another publisher than signed it");
    const sw_locked_registry *registry =
        pin->kind == SW_PIN_REGISTRY ? sw_lock_find_registry(&scope->lock, pin->source) : NULL;
    return !registry || sw_equal(registry->identity, record->identity) ||
           sw_error_set(err, "`" SW_LOCK_FILE "` pins another registry than it came from");
}

static bool names_record(const sw_record *record, const char *name, const char *version, const sw_digest *content,
                         const sw_public_key *signer)
{
    return sw_equal(name, record->pin.name) && sw_equal(version, record->pin.version) &&
           sw_equal(sw_content_digest_text(content).text, record->pin.content) &&
           sw_equal(sw_public_key_text(signer).text, record->signer);
}

static bool check_signature(sw_examiner *examiner, const sw_record *record, const sw_details *details,
                            sw_audited_skill *out, sw_error **err)
{
    sw_release release;
    if (!sw_release_open_envelope(details->envelope, examiner->arena, &release, err))
        return false;
    if (!names_record(record, release.name, release.version, &release.content_digest, &release.publisher))
        return sw_error_set(err, "its signature is for another release");
    out->publisher = record->signer;
    out->signed_at = release.signed_at;
    out->provenance = release.provenance;
    out->standing = release.provenance.commit ? SW_PROVENANCE_CLAIMED : SW_PROVENANCE_NONE;
    return true;
}

static bool check_log(sw_examiner *examiner, const sw_record *record, const sw_details *details, sw_audited_skill *out,
                      sw_error **err)
{
    sw_digest identity = examiner->rules->local_identity;
    if (!record->identity ||
        (!sw_digest_parse(sw_str_from(record->identity), &identity) && !examiner->rules->knows_local))
        return true;
    SW_AUTO(sw_arena) scratch = sw_arena_new();
    sw_proof proof;
    if (!sw_proof_check(details->proof, &identity, &examiner->memo, scratch, &proof, err))
        return sw_error_wrap(err, "it is not proved to be in its registry's log");
    const sw_entry *entry = proof.entry;
    if (entry->kind != SW_LOG_PUBLISH ||
        !names_record(record, entry->subject, entry->version, &entry->content_digest, &entry->signer))
        return sw_error_set(err, "its log entry is for another release");
    out->registry = record->identity;
    out->log_position = entry->position;
    out->logged_at = entry->logged_at;
    return true;
}

static void describe_unsigned(sw_arena *arena, const sw_pin *pin, sw_audited_skill *out)
{
    SW_FINDING(arena, &out->findings, SW_FOUND_UNSIGNED, NULL, "nobody signed it; the lock's digest pins its files");
    if (pin->kind != SW_PIN_GIT)
        return;
    sw_str repository;
    sw_str_cut(sw_str_from(pin->source), '#', &repository, NULL);
    out->provenance = (sw_provenance){sw_arena_str(arena, repository), pin->commit, pin->path ? pin->path : ".", false};
    out->standing = SW_PROVENANCE_FETCHED;
}

void sw_examine_evidence(sw_examiner *examiner, const sw_audit_scope *scope, const sw_record *record,
                         const sw_details *details, sw_audited_skill *out)
{
    SW_AUTO(sw_error) why = NULL;
    if (!record->signer)
        describe_unsigned(examiner->arena, &record->pin, out);
    if ((record->signer &&
         !(check_signature(examiner, record, details, out, &why) && check_log(examiner, record, details, out, &why))) ||
        !check_pin(scope, record, details, &why))
        sw_findings_add_error(examiner->arena, &out->findings, SW_FOUND_UNPROVEN, NULL, why);
}
