/* Log entries, alone and in the texts that carry them: submissions, revocation lists and the journal. */
#include "keys/registry/fetcher.h"
#include "keys/registry/submission.h"
#include "registry-server/store/journal.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void read_entry(sw_str text, sw_arena *arena)
{
    SW_AUTO(sw_error) err = NULL;
    sw_entry *entry = NULL;
    if (!sw_entry_parse(text, 7, arena, &entry, &err))
        return;
    /* It has to come back the same from its line of a shard. */
    SW_AUTO(json_t) before = sw_entry_to_json(entry);
    if (memchr(text.data, '\n', text.length) || !sw_entry_parse_row(sw_entry_row(arena, entry), arena, &entry, &err))
        abort();
    SW_AUTO(json_t) after = sw_entry_to_json(entry);
    if (!json_equal(before, after))
        abort();
}

static void read_submission(sw_str text, sw_arena *arena)
{
    SW_AUTO(sw_error) err = NULL;
    size_t length = 0;
    sw_strings requests = {0};
    if (!sw_submission_parse_prefix(sw_str_slice(text, 0, SW_SUBMISSION_PREFIX_BYTES), &length, &err) ||
        !sw_submission_parse_requests(sw_str_slice(text, SW_SUBMISSION_PREFIX_BYTES, text.length), arena, &requests,
                                      &err))
        return;
    SW_EACH (request, &requests)
        read_entry(sw_entry_text(arena, 1, sw_str_from(*request)), arena);
}

static void read_revocations(sw_str text, sw_arena *arena)
{
    SW_AUTO(sw_error) err = NULL;
    sw_revocations *list = NULL;
    if (!sw_revocations_parse(text, arena, &list, &err))
        return;
    SW_EACH (entry, &list->entries) {
        const sw_public_key key = sw_revocations_successor(list, &(*entry)->signer, UINT64_MAX);
        if ((*entry)->kind == SW_LOG_REVOKE &&
            sw_revocations_status(list, (*entry)->subject, (*entry)->version, &key).state != SW_RELEASE_REVOKED)
            abort();
    }
}

/* The text is a record with the right digest, which no mutation would find, and then whatever follows one. */
static void read_journal(sw_str text, sw_arena *arena)
{
    const sw_file_ref ref = sw_file_ref_of(text);
    SW_AUTO_BUF sw_buf bytes = {0};
    sw_buf_add_text(&bytes, "swpm journal 1\n");
    for (size_t i = 0; i < 2; i++) {
        sw_file_ref_write(&ref, &bytes);
        sw_buf_add(&bytes, text);
    }
    const size_t sound = bytes.length;
    sw_buf_add(&bytes, text);
    journal parsed;
    size_t whole = 0;
    if (!journal_parse(sw_buf_view(&bytes), arena, &parsed, &whole, NULL) || whole < sound || whole > bytes.length)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const sw_str text = {(const char *)data, size};
    SW_AUTO(sw_arena) arena = sw_arena_new();
    read_entry(text, arena);
    read_submission(text, arena);
    read_revocations(text, arena);
    read_journal(text, arena);
    return 0;
}
