/* Hashes one skill and all its copies afresh, believing no fingerprint, and scans what it reads. */
#include "format/scan.h"
#include "format/support/file.h"
#include "format/support/path.h"
#include "format/support/text.h"
#include "swpm/audit/examine.h"
#include "swpm/project/loose.h"

enum { MAX_CHANGES_PER_COPY = 200 };

static const char *shown(const sw_examiner *examiner, const char *path)
{
    return sw_audit_short_path(examiner->arena, examiner->rules->root, path);
}

static bool read_folder(sw_examiner *examiner, const char *folder, const sw_folder_options *options, bool scan,
                        sw_arena *scratch, sw_file_list *files, sw_audited_skill *out, sw_error **err)
{
    SW_AUTO(sw_tree) tree = NULL;
    sw_scan_collector found = SW_SCAN_COLLECTOR(scratch);
    const sw_tree_pass_options pass = {.inspect = scan && examiner->rules->scan ? sw_scan_piece : NULL, .user = &found};
    if (!sw_tree_open_folder(AT_FDCWD, folder, options, &tree, err) || !sw_tree_list(tree, &pass, scratch, files, err))
        return false;
    out->file_count += files->count;
    SW_EACH (finding, &found.findings) {
        finding->path = sw_path_join(examiner->arena, folder, finding->path);
        const char *path = finding->path;
        finding->path = shown(examiner, path);
        SW_PUSH(examiner->arena, &out->findings,
                (sw_finding){SW_FOUND_SUSPICIOUS, sw_scan_finding_text(examiner->arena, finding), path, finding->line});
    }
    return true;
}

static void report_change(sw_examiner *examiner, const char *folder, const sw_file_change *change,
                          sw_findings *findings)
{
    sw_arena *arena = examiner->arena;
    const char *path = sw_path_join(arena, folder, change->path), *name = shown(examiner, path);
    if (change->kind == SW_FILE_REMOVED)
        SW_FINDING(arena, findings, SW_FOUND_MISSING, path, "`%s` is missing", name);
    else if (change->kind == SW_FILE_MODE_CHANGED)
        SW_FINDING(arena, findings, SW_FOUND_MODE, path, "`%s` is %s executable", name,
                   change->after->executable ? "now" : "no longer");
    else if (change->kind == SW_FILE_ADDED)
        SW_FINDING(arena, findings, SW_FOUND_ADDED, path, "`%s` was added%s", name,
                   change->after->irregular ? ", and is a link or device" : "");
    else
        SW_FINDING(arena, findings, SW_FOUND_EDITED, path, "`%s` was %s", name,
                   change->after->irregular ? "replaced by a link or device" : "edited");
}

static void report_changes(sw_examiner *examiner, const char *folder, const sw_file_changes *changes,
                           sw_findings *findings)
{
    size_t bytecode = 0, others = 0;
    SW_EACH (change, changes) {
        if (change->kind == SW_FILE_ADDED && !change->after->irregular && sw_file_is_bytecode(change->path))
            bytecode++;
        else if (++others <= MAX_CHANGES_PER_COPY)
            report_change(examiner, folder, change, findings);
    }
    if (others > MAX_CHANGES_PER_COPY)
        SW_FINDING(examiner->arena, findings, SW_FOUND_EDITED, folder, "`%s` has %zu more changes",
                   shown(examiner, folder), others - MAX_CHANGES_PER_COPY);
    if (bytecode)
        SW_FINDING(examiner->arena, findings, SW_FOUND_BYTECODE, folder, "`%s` holds %zu file%s of Python bytecode",
                   shown(examiner, folder), bytecode, sw_plural(bytecode));
}

static void examine_copy(sw_examiner *examiner, const char *folder, const sw_copy *copy,
                         const sw_file_list *skill_files, sw_audited_skill *out)
{
    struct stat status;
    if (lstat(folder, &status) != 0) {
        SW_FINDING(examiner->arena, &out->findings, SW_FOUND_MISSING, folder, "the folder `%s` is missing",
                   shown(examiner, folder));
        return;
    }
    if (!S_ISDIR(status.st_mode)) {
        SW_FINDING(examiner->arena, &out->findings, SW_FOUND_EDITED, folder,
                   "the folder `%s` was replaced by a link or file", shown(examiner, folder));
        return;
    }
    SW_AUTO(sw_arena) scratch = sw_arena_new();
    SW_AUTO(sw_error) why = NULL;
    sw_file_list files;
    /* An agent's copy either holds what the prefix's does, or is reported as changed. */
    if (!read_folder(examiner, folder, &(sw_folder_options){.everything = true}, !copy->for_agent, scratch, &files, out,
                     &why)) {
        sw_error_wrap(&why, "cannot check `%s`", shown(examiner, folder));
        sw_findings_add_error(examiner->arena, &out->findings, SW_FOUND_UNPROVEN, folder, why);
        return;
    }
    const sw_file_list expected = sw_copy_files(copy, skill_files, scratch);
    const sw_file_changes changes = sw_file_list_compare(scratch, &expected, &files);
    report_changes(examiner, folder, &changes, &out->findings);
}

static void describe(sw_arena *arena, const sw_skill *skill, sw_audited_skill *out)
{
    out->skill = skill;
    out->permissions = sw_permissions_list(arena, &skill->permissions);
    SW_EACH (variable, &skill->env_vars)
        SW_PUSH(arena, &out->permissions, sw_arena_format(arena, "secret:%s", variable->name));
    SW_EACH (dependency, &skill->dependencies)
        SW_PUSH(arena, &out->depends_on, dependency->name);
}

static void check_policy(sw_examiner *examiner, const sw_record *record, sw_audited_skill *out)
{
    if (sw_policy_is_empty(examiner->rules->policy))
        return;
    SW_AUTO(sw_error) why = NULL;
    const sw_policy_subject subject = sw_record_policy_subject(examiner->arena, record);
    if (!sw_policy_check(examiner->rules->policy, &subject, &why))
        sw_findings_add_error(examiner->arena, &out->findings, SW_FOUND_POLICY, NULL, why);
}

void sw_examine_installed(sw_examiner *examiner, const sw_audit_scope *scope, const sw_record *record,
                          sw_audited_skill *out)
{
    const sw_project *project = scope->prefix->project;
    SW_AUTO(sw_arena) scratch = sw_arena_new();
    SW_AUTO(sw_error) why = NULL;
    sw_details details;
    sw_skill *skill;
    out->content_digest = record->pin.content;
    check_policy(examiner, record, out);
    /* A revoked skill is locked, but its files are gone. */
    if (record->copies.count == 0)
        return;
    if (!sw_details_load(project, record, scratch, &details, &why) ||
        !sw_details_skill(&details, examiner->arena, &skill, &why)) {
        sw_findings_add_error(examiner->arena, &out->findings, SW_FOUND_UNPROVEN, NULL, why);
        return;
    }
    describe(examiner->arena, skill, out);
    sw_examine_evidence(examiner, scope, record, &details, out);
    SW_EACH (copy, &record->copies) {
        const char *folder = sw_copy_folder(project, copy, examiner->arena);
        if (copy->for_agent)
            SW_PUSH(examiner->arena, &out->copies, folder);
        examine_copy(examiner, folder, copy, &details.files, out);
    }
}

void sw_examine_loose(sw_examiner *examiner, sw_audited_skill *out)
{
    sw_arena *arena = examiner->arena;
    const bool shipped = sw_equal(out->tier, sw_tier_name(SW_TIER_BUILTIN));
    if (!shipped)
        SW_FINDING(arena, &out->findings, SW_FOUND_UNMANAGED, out->path,
                   "swpm did not install it, so nothing vouches for its files");
    SW_AUTO(sw_arena) scratch = sw_arena_new();
    SW_AUTO(sw_error) why = NULL;
    sw_record as_record = {.pin = {.kind = SW_PIN_FOLDER, .name = out->name, .content = ""}, .shipped = shipped};
    sw_skill *skill;
    if (sw_skill_load_folder(out->path, arena, &skill, &why)) {
        describe(arena, skill, out);
        out->version = skill->version;
        as_record.permissions = sw_permission_kinds(scratch, skill);
    }
    sw_file_list files;
    if (read_folder(examiner, out->path, &(sw_folder_options){.everything = true, .ignore = sw_loose_is_tooling}, true,
                    scratch, &files, out, &why)) {
        const sw_digest digest = sw_content_digest(&files);
        as_record.pin.content = out->content_digest = sw_arena_text(arena, sw_content_digest_text(&digest).text);
    }
    if (why)
        sw_findings_add_error(arena, &out->findings, SW_FOUND_UNREADABLE, out->path, why);
    check_policy(examiner, &as_record, out);
}
