/* The steps of an audit. For this folder only. */
#pragma once
#include "keys/registry/proof.h"
#include "swpm/audit/findings.h"
#include "swpm/project/inventory.h"

/* One prefix, with the files that say what should be in it. */
typedef struct {
    const sw_prefix *prefix;
    sw_lock lock;
    sw_map reasons; /* From name to the sw_strings that say why it is there. */
    sw_map wanted;  /* The names in `swpm.yaml`. */
} sw_audit_scope;

/* What the threads share, and only read. */
typedef struct {
    const char *root;
    const sw_policy *policy;
    bool scan, knows_local;
    sw_digest local_identity;
} sw_audit_rules;

/* One thread's. */
typedef struct {
    const sw_audit_rules *rules;
    sw_arena *arena;
    sw_proof_memo memo;
} sw_examiner;

/* Each hashes the skill's files, and adds to *out what it learns and finds. */
void sw_examine_installed(sw_examiner *examiner, const sw_audit_scope *scope, const sw_record *record,
                          sw_audited_skill *out);
void sw_examine_loose(sw_examiner *examiner, sw_audited_skill *out);

/* Does the signature, the log proof and the lock's pin hold for `files`? Fills in what they say. */
void sw_examine_evidence(sw_examiner *examiner, const sw_audit_scope *scope, const sw_record *record,
                         const sw_details *details, sw_audited_skill *out);

/* Adds to the audit each registry that the scope's skills came from, after looking for a new head if `look` is set. */
SW_MUST_CHECK bool sw_examine_registries(const sw_audit_scope *scope, bool look, sw_arena *arena, sw_audit *audit,
                                         sw_error **err);
bool sw_local_identity(sw_context *context, sw_digest *out); /* False when this user has no `local` yet. */

/* Fetches each recorded commit once, and compares content digests. */
SW_MUST_CHECK bool sw_examine_provenance(sw_context *context, const sw_policy *policy, sw_arena *arena, sw_audit *audit,
                                         sw_error **err);
