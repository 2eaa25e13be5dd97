/* What the reader believes, and how many round trips that takes. */
#include "keys/registry/copy.h"
#include "keys/registry/proof.h"
#include "keys/registry/replay.h"
#include "tests/unit/keys/registry/memory_registry.h"

static sw_log_claims grew_from(const sw_checkpoint *earlier)
{
    return (sw_log_claims){.earlier = earlier, .earlier_count = 1};
}

/* All that an install asks. Appends the entry that it would act on. */
static bool install(memory_registry *registry, const sw_reader_options *options, const char *name, sw_buf *out,
                    sw_error **err)
{
    sw_reader_options own = *options;
    own.fetch = memory_fetch;
    own.user = registry;
    SW_AUTO(sw_reader) reader = NULL;
    sw_entries releases;
    const sw_revocations *list = NULL;
    if (!sw_reader_open(&own, &reader, err) || !sw_reader_releases(reader, name, &releases, err) ||
        !sw_reader_revocations(reader, &list, err))
        return false;
    sw_buf_add(out, sw_buf_view(&list->text));
    return releases.count == 0 || sw_reader_write_proof(reader, releases.items[0], out, err);
}

static void changing_any_byte_gives_a_refusal_or_the_same_answer(void **state)
{
    (void)state;
    SW_AUTO(sw_arena) arena = sw_arena_new();
    memory_registry *registry = open_registry(arena);
    publish_many(registry, "pdf", 0, 1);
    log_one(registry, ALICE, (sw_entry){.kind = SW_LOG_YANK, .subject = "pdf", .version = "1.0.0"});
    const sw_digest identity = sw_root_chain_identity(&registry->roots);
    const sw_head head = read_registry(registry)->head;
    SW_AUTO_BUF sw_buf right = {0};
    MUST(install(registry, &(sw_reader_options){.identity = &identity}, "pdf", &right, err));

    const sw_str preview = file_of(registry, SW_PREVIEW_PATH);
    const sw_digest shard = sw_sha256(sw_str_slice(preview, 0, preview.length - head.revoked.length));
    const sw_registry_path paths[] = {{SW_PREVIEW_PATH},
                                      {SW_HEAD_PATH},
                                      sw_root_path(1),
                                      {"tile/0/000.p/3"},
                                      sw_digest_path(SW_INDEX_FOLDER, &shard),
                                      sw_digest_path(SW_REVOKED_FOLDER, &head.revoked.digest)};
    for (size_t i = 0; i < SW_COUNT(paths); i++) {
        const sw_reader_options options = {.identity = &identity, .preview = i == 0};
        const sw_str original = file_of(registry, paths[i].text);
        assert_true(original.length > 0);
        for (size_t at = 0; at < original.length; at++) {
            char *changed = sw_arena_str(arena, original);
            changed[at] = (char)(changed[at] ^ (1 << at % 8));
            memory_put(registry, paths[i].text, (sw_str){changed, original.length}, NULL);
            SW_AUTO(sw_error) refusal = NULL;
            SW_AUTO_BUF sw_buf answer = {0};
            /* The preview is only a short cut, so its damage costs nothing. All else must be refused. */
            const bool installed = install(registry, &options, "pdf", &answer, &refusal);
            if (installed != options.preview ||
                !(installed ? sw_equal(answer.data, right.data) : refusal->kind == SW_REFUSED))
                fail_msg("byte %zu of `%s`", at, paths[i].text);
        }
        memory_put(registry, paths[i].text, original, NULL);
    }
}

static void another_registry_is_refused_whatever_its_head_claims(void **state)
{
    (void)state;
    SW_AUTO(sw_arena) arena = sw_arena_new();
    const sw_digest identity = sw_root_chain_identity(&found_registry(arena, ROOT)->roots);
    memory_registry *forgery = found_registry(arena, THIEF);
    sw_reader *reader = NULL;
    MUST_FAIL(try_read(forgery, (sw_reader_options){.identity = &identity}, &reader, err), "wrong_identity");
    sw_head head = sw_head_empty(&forgery->roots);
    head.identity = identity;
    sign_head(forgery, head, ONLINE);
    MUST_FAIL(try_read(forgery, (sw_reader_options){.identity = &identity}, &reader, err), "wrong_identity");
    memory_put(forgery, SW_HEAD_PATH, SW_STR("swpm head 2\n"), NULL);
    MUST_FAIL(try_read(forgery, (sw_reader_options){0}, &reader, err), "newer_format");
    MUST_FAIL(try_read(&(memory_registry){.arena = arena}, (sw_reader_options){0}, &reader, err), "not_a_registry");
}

static void a_root_needs_both_root_keys_and_retires_the_online_key(void **state)
{
    (void)state;
    SW_AUTO(sw_arena) arena = sw_arena_new();
    memory_registry *registry = open_registry(arena);
    const sw_head old_head = read_registry(registry)->head;
    SW_AUTO_BUF sw_buf usurper = {0};
    sw_root_write_next(&registry->roots, &(sw_root_plan){1, key_of(registry, THIEF), registry->keys[THIEF], NULL},
                       &usurper);
    MUST_FAIL(sw_root_chain_extend(&registry->roots, sw_buf_view(&usurper), arena, err), "bad_signature");

    sw_writer *writer = begin(registry);
    add_root(registry, &(sw_root_plan){1, key_of(registry, BOB), registry->keys[CAROL], registry->keys[ROOT]});
    commit_as(registry, writer, BOB);
    const sw_registry_state *rotated = sw_reader_state(read_registry(registry));
    assert_int_equal(rotated->root_version, 2);

    sw_reader *reader = NULL;
    sign_head(registry, old_head, ONLINE);
    MUST_FAIL(try_read(registry, (sw_reader_options){.known_roots = rotated->roots}, &reader, err), "behind");
    sw_head claiming_new_root = old_head;
    claiming_new_root.root_version = 2;
    sign_head(registry, claiming_new_root, ONLINE);
    MUST_FAIL(try_read(registry, (sw_reader_options){0}, &reader, err), "bad_signature");
}

static void a_log_may_only_grow_within_its_epoch(void **state)
{
    (void)state;
    SW_AUTO(sw_arena) arena = sw_arena_new();
    memory_registry *registry = open_registry(arena);
    memory_registry *fork = open_registry(arena);
    publish_many(registry, "pdf", 0, 3);
    const sw_checkpoint seen = sw_reader_state(read_registry(registry))->checkpoint;
    const sw_log_claims claims = grew_from(&seen);
    publish_many(registry, "pdf", 3, 300);
    MUST(sw_reader_prove(read_registry(registry), &claims, err));

    MUST_FAIL(sw_reader_prove(read_registry(fork), &claims, err), "behind");
    publish_many(fork, "csv", 0, 3);
    MUST_FAIL(sw_reader_prove(read_registry(fork), &claims, err), "fork");
    publish_many(fork, "csv", 3, 1);
    MUST_FAIL(sw_reader_prove(read_registry(fork), &claims, err), "fork");

    sw_writer *writer = begin(fork);
    add_root(fork, &(sw_root_plan){2, key_of(fork, ONLINE), fork->keys[ROOT], NULL});
    commit_as(fork, writer, ONLINE);
    MUST(sw_reader_prove(read_registry(fork), &claims, err));
    const sw_log_claims later_epoch = grew_from(&sw_reader_state(read_registry(fork))->checkpoint);
    MUST_FAIL(sw_reader_prove(read_registry(registry), &later_epoch, err), "behind");
}

static void an_index_that_strays_from_the_log_is_caught(void **state)
{
    (void)state;
    SW_AUTO(sw_arena) arena = sw_arena_new();
    memory_registry *registry = open_registry(arena);
    publish_many(registry, "pdf", 0, 1);
    const sw_head before = read_registry(registry)->head;
    log_one(registry, ALICE, (sw_entry){.kind = SW_LOG_REVOKE, .subject = "pdf", .version = "1.0.0", .reason = "bad"});
    const sw_head honest = read_registry(registry)->head;
    const sw_revocations *seen = NULL;
    MUST(sw_reader_revocations(read_registry(registry), &seen, err));

    sw_head hiding = honest;
    hiding.revoked = before.revoked;
    sign_head(registry, hiding, ONLINE);
    const sw_revocations *list = NULL;
    MUST(sw_reader_revocations(read_registry(registry), &list, err));
    MUST_FAIL(sw_revocations_check_extends(list, sw_buf_view(&seen->text), err), "hidden_revocation");
    MUST_FAIL(sw_registry_replay(read_registry(registry), NULL, NULL, err), "hidden_revocation");

    sw_entries releases;
    MUST_FAIL(sw_reader_releases(read_registry(registry), "pdf", &releases, err), "hidden_revocation");

    sign_head(registry, honest, ONLINE);
    forge(registry, THIEF, THIEF, release_draft("unlogged", "1.0.0", "a"));
    SW_AUTO_BUF sw_buf proof = {0};
    MUST_FAIL(install(registry, &(sw_reader_options){0}, "unlogged", &proof, err), "not_in_log");
    MUST_FAIL(sw_registry_replay(read_registry(registry), NULL, NULL, err), "index_mismatch");
}

static void a_proof_stands_alone_and_no_byte_of_it_can_change(void **state)
{
    (void)state;
    SW_AUTO(sw_arena) arena = sw_arena_new();
    memory_registry *registry = open_registry(arena);
    publish_many(registry, "pdf", 0, 5);
    const sw_digest identity = sw_root_chain_identity(&registry->roots);
    SW_AUTO_BUF sw_buf text = {0};
    MUST(install(registry, &(sw_reader_options){0}, "pdf", &text, err));

    sw_proof proof;
    sw_proof_memo memo = {0};
    MUST(sw_proof_check(sw_buf_view(&text), &identity, &memo, arena, &proof, err));
    assert_string_equal(proof.entry->version, "1.0.4");
    MUST_FAIL(sw_proof_check(sw_buf_view(&text), &(sw_digest){0}, &memo, arena, &proof, err), "wrong_identity");
    MUST_FAIL(sw_proof_check(SW_STR("swpm proof 2\n"), &(sw_digest){0}, &memo, arena, &proof, err), "newer_format");
    for (size_t at = 0; at < text.length; at++) {
        text.data[at] ^= 1;
        if (sw_proof_check(sw_buf_view(&text), &identity, &memo, arena, &proof, NULL))
            fail_msg("byte %zu", at);
        text.data[at] ^= 1;
    }
}

static void five_hundred_names_take_one_round_trip_and_their_proofs_another(void **state)
{
    (void)state;
    enum { COUNT = 500 };
    SW_AUTO(sw_arena) arena = sw_arena_new();
    memory_registry *registry = open_registry(arena);
    publish_many(registry, NULL, 0, COUNT);
    registry->batches = 0;
    sw_reader *reader = NULL;
    MUST(try_read(registry, (sw_reader_options){.preview = true}, &reader, err));
    const sw_entry *chosen[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        sw_entries releases;
        MUST(sw_reader_releases(reader, sw_arena_format(arena, "skill-%zu", i), &releases, err));
        assert_int_equal(releases.count, 1);
        chosen[i] = releases.items[0];
    }
    const sw_log_claims claims = {.entries = chosen, .entry_count = COUNT};
    const sw_strings tiles = sw_reader_tiles_needed(reader, &claims);
    SW_EACH (path, &tiles)
        sw_reader_supply_tile(reader, *path, file_of(registry, *path));
    SW_AUTO_BUF sw_buf proofs = {0};
    MUST(sw_reader_prove(reader, &claims, err) && sw_reader_write_proof(reader, chosen[0], &proofs, err));
    assert_int_equal(tiles.count, 3);
    assert_int_equal(registry->batches, 1);
}

static void many_versions_of_one_name_spread_over_shards(void **state)
{
    (void)state;
    SW_AUTO(sw_arena) arena = sw_arena_new();
    memory_registry *registry = open_registry(arena);
    publish_many(registry, "pdf", 0, 1536);
    registry->bytes_put = 0;
    publish_many(registry, "pdf", 1536, 1);
    assert_in_range(registry->bytes_put, 1, 80 * SW_KIB);

    sw_reader *reader = read_registry(registry);
    registry->batches = 0;
    sw_entries releases;
    MUST(sw_reader_releases(reader, "pdf", &releases, err));
    assert_int_equal(releases.count, 1537);
    assert_string_equal(releases.items[0]->version, "1.0.1536");
    assert_in_range(registry->batches, 1, 5);
}

static bool holds(void *user, const char *path)
{
    return file_of(user, path).length > 0;
}

static bool count_name(void *user, const char *name, const json_t *about, sw_error **err)
{
    (void)err;
    assert_string_equal(json_string_value(json_object_get(about, "description")), name);
    (*(size_t *)user)++;
    return true;
}

static bool count_entry(void *user, const sw_entry *entry, sw_error **err)
{
    (void)err;
    assert_int_equal(entry->position, (*(size_t *)user)++);
    return true;
}

static void a_copy_is_whole_and_a_second_moves_only_what_is_new(void **state)
{
    (void)state;
    SW_AUTO(sw_arena) arena = sw_arena_new();
    memory_registry *registry = open_registry(arena);
    memory_registry mirror = {.arena = arena};
    const sw_copy_options options = {memory_put, holds, &mirror};
    publish_many(registry, NULL, 0, 300);
    MUST(sw_registry_copy(read_registry(registry), &options, err));
    publish_many(registry, NULL, 300, 1200);
    MUST(sw_registry_copy(read_registry(registry), &options, err));
    mirror.bytes_put = 0;
    log_one(registry, ALICE, (sw_entry){.kind = SW_LOG_YANK, .subject = "skill-7", .version = "1.0.7"});
    MUST(sw_registry_copy(read_registry(registry), &options, err));
    assert_in_range(mirror.bytes_put, 1, 200 * SW_KIB);

    size_t names = 0;
    size_t position = 700;
    sw_reader *reader = read_registry(&mirror);
    MUST(sw_registry_replay(reader, NULL, NULL, err) && sw_reader_each_name(reader, count_name, &names, err) &&
         sw_reader_each_entry(reader, position, count_entry, &position, err));
    assert_int_equal(names, 1500);
    assert_int_equal(position, 1502);
    sw_map live = {0};
    MUST(sw_reader_list_live(reader, arena, &live, err));
    SW_EACH (path, &live.entries)
        assert_true(holds(&mirror, path->value));
}

static void a_trie_has_one_shape_however_its_rows_arrive(void **state)
{
    (void)state;
    enum { ROWS = 3000, ROWS_PER_SAVE = 450 };
    static const sw_trie_shape tiny = {SW_INDEX_FOLDER, .split_bytes = SIZE_MAX, .split_rows = 1};
    SW_AUTO(sw_arena) arena = sw_arena_new();
    memory_registry registry = {.arena = arena};
    sw_fetcher fetcher = {.fetch = memory_fetch, .user = &registry, .arena = arena};
    sw_str listings[2] = {{0}, {0}};
    sw_trie *trie = NULL;
    sw_strings superseded = {0};
    for (size_t backwards = 0; backwards < 2; backwards++) {
        MUST(sw_trie_open(&tiny, listings[backwards], &fetcher, &trie, err));
        for (size_t i = 1; i <= ROWS; i++) {
            const sw_str group = sw_str_from(sw_arena_format(arena, "%zu", backwards ? ROWS + 1 - i : i));
            MUST(sw_trie_set(trie, (sw_row){group, SW_STR("old")}, err) &&
                 sw_trie_set(trie, (sw_row){group, group}, err));
            if (i == ROWS || (!backwards && i % ROWS_PER_SAVE == 0))
                MUST(sw_trie_save(trie, memory_put, &registry, &superseded, &listings[backwards], err) &&
                     sw_trie_open(&tiny, listings[backwards], &fetcher, &trie, err));
        }
    }
    assert_true(sw_str_equal(listings[0], listings[1]));

    sw_trie_files files;
    size_t shards = 0;
    MUST(sw_trie_list(trie, true, &files, err));
    SW_EACH (file, &files)
        shards += file->is_shard;
    assert_int_equal(shards, ROWS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(changing_any_byte_gives_a_refusal_or_the_same_answer),
        cmocka_unit_test(another_registry_is_refused_whatever_its_head_claims),
        cmocka_unit_test(a_root_needs_both_root_keys_and_retires_the_online_key),
        cmocka_unit_test(a_log_may_only_grow_within_its_epoch),
        cmocka_unit_test(an_index_that_strays_from_the_log_is_caught),
        cmocka_unit_test(a_proof_stands_alone_and_no_byte_of_it_can_change),
        cmocka_unit_test(five_hundred_names_take_one_round_trip_and_their_proofs_another),
        cmocka_unit_test(many_versions_of_one_name_spread_over_shards),
        cmocka_unit_test(a_copy_is_whole_and_a_second_moves_only_what_is_new),
        cmocka_unit_test(a_trie_has_one_shape_however_its_rows_arrive),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
