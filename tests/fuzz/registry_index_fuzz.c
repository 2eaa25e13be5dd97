/* An index that a stolen key could sign: the input is read as a head's listing, and as the one shard. */
#include "keys/registry/ledger.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool fetch_nothing(void *user, sw_registry_file *files, size_t count, sw_error **err)
{
    (void)user, (void)files, (void)count, (void)err;
    return true;
}

static void read_index(sw_fetcher *fetcher, sw_str listing)
{
    static const char *const subjects[] = {"pdf", "acme/pdf", SW_SUBJECT_ANYONE};
    const sw_root_chain roots = {.items = &(sw_root){.epoch = 1}, .count = 1};
    const sw_head head = {.checkpoint.size = 1000, .index = listing};
    SW_AUTO(sw_error) err = NULL;
    sw_ledger *ledger = NULL;
    if (!sw_ledger_open(&head, &roots, fetcher, &ledger, &err))
        return;
    for (size_t i = 0; i < SW_COUNT(subjects); i++) {
        sw_history *history = NULL;
        if (sw_ledger_history(ledger, subjects[i], &history, &err) && history->entries.count != history->owners.count)
            abort();
    }
    /* A listing has one spelling. */
    sw_trie_files files;
    sw_strings superseded = {0};
    sw_str saved;
    if (listing.length > 0 &&
        (!sw_trie_list(ledger->index, false, &files, &err) ||
         !sw_trie_save(ledger->index, NULL, NULL, &superseded, &saved, &err) || !sw_str_equal(saved, listing)))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const sw_str text = {(const char *)data, size};
    SW_AUTO(sw_arena) arena = sw_arena_new();
    sw_fetcher fetcher = {.fetch = fetch_nothing, .arena = arena};
    read_index(&fetcher, text);

    const sw_file_ref shard = sw_file_ref_of(text);
    sw_fetcher_offer(&fetcher, SW_INDEX_FOLDER, &shard, text);
    SW_AUTO_BUF sw_buf listing = {0};
    sw_buf_add_text(&listing, "index shard / ");
    sw_file_ref_write(&shard, &listing);
    read_index(&fetcher, sw_buf_view(&listing));
    return 0;
}
