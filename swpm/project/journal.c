/* Writes a plan down before it is carried out, and finishes that of an interrupted command. */
#include "swpm/project/journal.h"
#include "format/support/file.h"
#include "format/support/parallel.h"
#include "format/support/path.h"
#include "swpm/project/copy.h"
#include "swpm/project/fields.h"
#include "swpm/project/fingerprint.h"
#include <errno.h>
#include <sys/file.h>
#include <unistd.h>

enum { JOURNAL_VERSION = 2, JOURNAL_MAX_BYTES = 512 << 20, RECORDS_PER_THREAD = 64 };
/* The new state follows its tag's line. Version 1 has no receipts. */
enum { TAG_MOVE = 'm', TAG_RECEIPT = 'r', TAG_STATE = 'n' };

static const char *journal_path(sw_project *project)
{
    return sw_path_join(project->arena, project->prefix, "journal");
}

/* A journal may arrive with a clone, or with a copy of the project, so it is sealed for this user and this folder. */
static bool load_key(sw_project *project, sw_seal_key *key, sw_error **err)
{
    return sw_seal_key_load(project->context, sw_arena_format(project->arena, "journal %s", project->root), key, err);
}

static void add_line(sw_buf *text, char tag, const char *const *fields, size_t count)
{
    sw_fields_begin(text, tag);
    for (size_t i = 0; i < count; i++)
        sw_fields_add(text, fields[i]);
    sw_fields_end(text);
}

static bool write_journal(const sw_prefix *state, const sw_plan *plan, sw_error **err)
{
    SW_AUTO_BUF sw_buf text = {0};
    sw_fields_begin_header(&text, JOURNAL_VERSION);
    sw_fields_end(&text);
    SW_EACH (move, &plan->moves) {
        const char *const fields[] = {move->staged,     move->target,   move->displaced,
                                      move->quarantine, move->replaces, move->becomes};
        add_line(&text, TAG_MOVE, fields, SW_COUNT(fields));
    }
    SW_EACH (receipt, &plan->receipts) {
        const char *const fields[] = {receipt->kind, receipt->skill, receipt->version, receipt->digest};
        add_line(&text, TAG_RECEIPT, fields, SW_COUNT(fields));
    }
    add_line(&text, TAG_STATE, NULL, 0);
    sw_prefix_write(state, &text);
    sw_seal_key key;
    if (!load_key(state->project, &key, err))
        return false;
    sw_seal_append(&key, &text);
    return sw_file_write_in_place(AT_FDCWD, journal_path(state->project), sw_buf_view(&text), err) &&
           sw_moves_sync(state->project, &plan->moves, journal_path(state->project), err);
}

static bool remove_journal(sw_project *project, sw_error **err)
{
    return sw_path_remove(AT_FDCWD, journal_path(project), err);
}

static void take_fields(sw_fields *fields, const char **const *members, size_t count)
{
    for (size_t i = 0; i < count; i++)
        *members[i] = sw_fields_take(fields);
}

/* A kill may have come just after the receipts were added. Better a second one, marked as such, than none. */
static sw_plan read_plan(sw_project *project, sw_fields *fields)
{
    sw_plan plan = {0};
    char tag = sw_fields_next_line(fields);
    for (sw_move move; tag == TAG_MOVE; tag = sw_fields_next_line(fields)) {
        const char **const members[] = {&move.staged,     &move.target,   &move.displaced,
                                        &move.quarantine, &move.replaces, &move.becomes};
        take_fields(fields, members, SW_COUNT(members));
        SW_PUSH(project->arena, &plan.moves, move);
    }
    SW_AUTO_BUF sw_buf mark = {0};
    sw_receipt_add_json(&mark, "recovered", json_true());
    sw_receipt receipt = {.project = project->root, .members = sw_str_from(sw_arena_text(project->arena, mark.data))};
    for (; tag == TAG_RECEIPT; tag = sw_fields_next_line(fields)) {
        const char **const members[] = {&receipt.kind, &receipt.skill, &receipt.version, &receipt.digest};
        take_fields(fields, members, SW_COUNT(members));
        SW_PUSH(project->arena, &plan.receipts, receipt);
    }
    return plan;
}

static bool replay(sw_project *project, sw_fields fields, sw_error **err)
{
    if (!sw_fields_take_header(&fields, journal_path(project), JOURNAL_VERSION, err))
        return false;
    const sw_plan plan = read_plan(project, &fields);
    sw_context_note(project->context, "finishing a change that was interrupted");
    return sw_moves_apply(project, &plan.moves, true, err) &&
           sw_prefix_store(project, (sw_str){fields.next_line, (size_t)(fields.end - fields.next_line)}, err) &&
           sw_receipts_record(project->context, plan.receipts.items, plan.receipts.count, err) &&
           remove_journal(project, err);
}

static bool recover(sw_project *project, sw_error **err)
{
    SW_AUTO_BUF sw_buf text = {0};
    sw_seal_key key;
    sw_str body;
    if (!sw_file_read_optional(AT_FDCWD, journal_path(project), JOURNAL_MAX_BYTES, &text, NULL, err) ||
        (text.length && !load_key(project, &key, err)))
        return false;
    if (!text.length || !sw_seal_open(&key, sw_buf_view(&text), &body))
        return true;
    project->settings = NULL;
    return replay(project, sw_fields_open(text.data, body.length), err) ||
           sw_error_wrap(err, "cannot finish an interrupted change to `%s`", project->root);
}

/* The lock is on the folder itself, so that a command which fails leaves no file behind. */
bool sw_journal_lock(sw_project *project, int *out_fd, sw_error **err)
{
    if ((project->global && !sw_dir_make(AT_FDCWD, project->root, 0700, err)) ||
        !sw_dir_open(AT_FDCWD, project->root, out_fd, err))
        return false;
    if (flock(*out_fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        sw_context_note(project->context, "waiting for another swpm that is working in `%s`", project->root);
        if (flock(*out_fd, LOCK_EX) != 0)
            return sw_context_proceed(project->context, err) &&
                   sw_error_set_errno(err, errno, "cannot lock `%s`", project->root);
    }
    return recover(project, err);
}

bool sw_journal_settle(sw_project *project, sw_error **err)
{
    SW_AUTO_FD int fd = -1;
    return !sw_file_exists(AT_FDCWD, journal_path(project)) || sw_journal_lock(project, &fd, err);
}

void sw_journal_remember(sw_project *project, const sw_record *verified, uint64_t fingerprint)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO_FD int fd = -1;
    sw_prefix state;
    if (!sw_dir_open(AT_FDCWD, project->root, &fd, NULL) || flock(fd, LOCK_EX | LOCK_NB) != 0 ||
        sw_file_exists(AT_FDCWD, journal_path(project)) || !sw_prefix_load(project, arena, &state, NULL))
        return;
    const sw_record *record = sw_prefix_find(&state, verified->pin.name);
    if (state.restarted || !record || !record->copies.count || !sw_equal(record->pin.content, verified->pin.content))
        return;
    record->copies.items[0].fingerprint = fingerprint;
    SW_AUTO_BUF sw_buf text = {0};
    sw_prefix_write(&state, &text);
    if (!sw_prefix_store(project, sw_buf_view(&text), NULL))
        return; /* In a project that cannot be written, each call hashes. */
}

typedef struct {
    const sw_prefix *state;
    int root_fd;
    int64_t checked_at, staged_until;
} fingerprinting;

static bool take_fingerprints(void *user, size_t index, size_t worker, sw_error **err)
{
    (void)worker, (void)err;
    const fingerprinting *job = user;
    const sw_record *record = &job->state->records.items[index];
    SW_EACH (copy, &record->copies) {
        if (copy->fingerprint != SW_FINGERPRINT_WANTED)
            continue;
        copy->fingerprint =
            copy->glance ? sw_fingerprint_finish(job->root_fd, copy->path, *copy->glance, job->staged_until)
                         : sw_fingerprint(job->root_fd, copy->path, sw_copy_paths(record, copy), job->checked_at);
    }
    return true;
}

bool sw_journal_commit(sw_prefix *state, const sw_plan *plan, int64_t checked_at, bool *begun, sw_error **err)
{
    sw_project *project = state->project;
    const bool journalled = plan->moves.count || plan->receipts.count;
    SW_AUTO_FD int root_fd = -1;
    if (!sw_dir_open(AT_FDCWD, project->root, &root_fd, err))
        return false;
    /* Tried first, so that nothing changes where no receipt can be written. */
    SW_AUTO(sw_receipt_writer) receipts = NULL;
    if (plan->receipts.count && (!sw_receipt_writer_open(project->context, &receipts, err) ||
                                 !sw_receipt_writer_append(receipts, NULL, 0, NULL, err)))
        return false;
    if (journalled && !write_journal(state, plan, err)) {
        *begun = !remove_journal(project, NULL);
        return false;
    }
    *begun = journalled;
    const int64_t staged_until = sw_fingerprint_now(); /* Nobody edits the stage. */
    if (!sw_moves_apply(project, &plan->moves, false, err) ||
        !sw_parallel_for_light(state->records.count, RECORDS_PER_THREAD, take_fingerprints,
                               &(fingerprinting){state, root_fd, checked_at, staged_until}, err))
        return false;
    SW_AUTO_BUF sw_buf text = {0};
    sw_prefix_write(state, &text);
    return sw_prefix_store(project, sw_buf_view(&text), err) &&
           (!receipts || sw_receipt_writer_append(receipts, plan->receipts.items, plan->receipts.count, NULL, err)) &&
           (!journalled || remove_journal(project, err));
}
