/* A registry in memory, with an operator who can be honest or not. */
#pragma once
#include "keys/registry/snapshot.h"
#include "keys/registry/writer.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define HELPER __attribute__((unused)) static

enum { NOW = 1800000000 };
typedef enum { ROOT, ONLINE, ALICE, BOB, CAROL, THIEF, PEOPLE } person;

typedef struct {
    sw_arena *arena;
    sw_secret_key *keys[PEOPLE];
    sw_root_chain roots;
    sw_map files; /* From path to sw_str. */
    size_t batches, bytes_put;
} memory_registry;

HELPER bool memory_put(void *user, const char *path, sw_str bytes, sw_error **err)
{
    (void)err;
    memory_registry *registry = user;
    sw_str *kept = SW_ARENA_NEW(registry->arena, sw_str);
    *kept = (sw_str){sw_arena_str(registry->arena, bytes), bytes.length};
    sw_map_put(registry->arena, &registry->files, sw_arena_text(registry->arena, path), kept);
    registry->bytes_put += bytes.length;
    return true;
}

HELPER bool memory_fetch(void *user, sw_registry_file *files, size_t count, sw_error **err)
{
    memory_registry *registry = user;
    registry->batches++;
    for (size_t i = 0; i < count; i++) {
        const sw_str *bytes = sw_map_find(&registry->files, files[i].path.text);
        files[i].found = bytes != NULL;
        if (bytes && bytes->length > files[i].max_bytes)
            return sw_error_raise(err, SW_FAILED, "too_large", "too large");
        if (bytes)
            sw_buf_add(&files[i].body, *bytes);
    }
    return true;
}

HELPER const sw_public_key *key_of(const memory_registry *registry, person who)
{
    return sw_secret_key_public(registry->keys[who]);
}

/* Fails the test with the error's text. */
#define MUST(call)                                                                                                     \
    do {                                                                                                               \
        sw_error *must_error = NULL;                                                                                   \
        sw_error **err = &must_error;                                                                                  \
        if (!(call)) {                                                                                                 \
            fail_msg("%s: %s", #call, sw_error_text(must_error));                                                      \
            abort();                                                                                                   \
        }                                                                                                              \
    } while (0)

#define MUST_FAIL(call, expected_code)                                                                                 \
    do {                                                                                                               \
        SW_AUTO(sw_error) must_error = NULL;                                                                           \
        sw_error **err = &must_error;                                                                                  \
        assert_string_equal((call) ? "success" : must_error->code, expected_code);                                     \
    } while (0)

HELPER void release_reader(void *reader)
{
    sw_reader_free(reader);
}

HELPER void release_key(void *key)
{
    sw_secret_key_free(key);
}

HELPER bool try_read(memory_registry *registry, sw_reader_options options, sw_reader **out, sw_error **err)
{
    options.fetch = memory_fetch;
    options.user = registry;
    return sw_reader_open(&options, out, err) && sw_arena_own(registry->arena, *out, release_reader);
}

HELPER sw_reader *read_registry(memory_registry *registry)
{
    sw_reader *reader = NULL;
    MUST(try_read(registry, (sw_reader_options){0}, &reader, err));
    return reader;
}

HELPER sw_writer *begin(memory_registry *registry)
{
    sw_writer *writer = NULL;
    MUST(sw_writer_open(read_registry(registry), &writer, err));
    return writer;
}

HELPER void commit_as(memory_registry *registry, sw_writer *writer, person online)
{
    const sw_commit_options options = {&registry->roots, registry->keys[online], NOW, .put = memory_put,
                                       .user = registry};
    sw_commit_result result;
    MUST(sw_writer_commit(writer, &options, &result, err));
}

HELPER void put_text(memory_registry *registry, const char *path, sw_buf *text)
{
    memory_put(registry, path, sw_buf_view(text), NULL);
    sw_buf_release(text);
}

HELPER sw_str file_of(const memory_registry *registry, const char *path)
{
    const sw_str *bytes = sw_map_find(&registry->files, path);
    return bytes ? *bytes : SW_STR("");
}

HELPER void add_root(memory_registry *registry, const sw_root_plan *plan)
{
    const sw_registry_path path = sw_root_path(registry->roots.count + 1);
    sw_buf root = {0};
    sw_root_write_next(&registry->roots, plan, &root);
    put_text(registry, path.text, &root);
    MUST(sw_root_chain_extend(&registry->roots, file_of(registry, path.text), registry->arena, err));
}

HELPER void sign_head(memory_registry *registry, sw_head head, person online)
{
    sw_buf text = {0};
    sw_head_sign(&head, registry->keys[online], &text);
    put_text(registry, SW_HEAD_PATH, &text);
}

/* Registries of one `root` person share their identity. */
HELPER memory_registry *found_registry(sw_arena *arena, person root)
{
    memory_registry *registry = SW_ARENA_NEW(arena, memory_registry);
    registry->arena = arena;
    for (size_t who = 0; who < PEOPLE; who++) {
        const unsigned char seed[32] = {(unsigned char)who};
        registry->keys[who] = sw_arena_own(arena, sw_secret_key_from_seed(seed), release_key);
    }
    add_root(registry, &(sw_root_plan){1, key_of(registry, ONLINE), registry->keys[root], NULL});
    sign_head(registry, sw_head_empty(&registry->roots), ONLINE);
    return registry;
}

HELPER sw_entry release_draft(const char *name, const char *version, const char *content)
{
    const sw_digest digest = sw_sha256(sw_str_from(content));
    return (sw_entry){
        .subject = name, .version = version, .content_digest = digest, .package_digest = digest, .package_size = 1};
}

HELPER const sw_entry *apply(memory_registry *registry, sw_writer *writer, person who, sw_entry draft)
{
    const sw_entry *entry = NULL;
    MUST(sw_writer_apply_draft(writer, &draft, registry->keys[who], NOW, &entry, err));
    return entry;
}

HELPER const sw_entry *log_one(memory_registry *registry, person who, sw_entry draft)
{
    sw_writer *writer = begin(registry);
    const sw_entry *entry = apply(registry, writer, who, draft);
    commit_as(registry, writer, ONLINE);
    return entry;
}

HELPER memory_registry *open_registry(sw_arena *arena)
{
    memory_registry *registry = found_registry(arena, ROOT);
    log_one(registry, ONLINE, (sw_entry){.kind = SW_LOG_ALLOW, .subject = SW_SUBJECT_ANYONE});
    return registry;
}

/* Releases 1.0.`first` onwards of the name `name`, or of the names `skill-N` when that is NULL. */
HELPER void publish_many(memory_registry *registry, const char *name, size_t first, size_t count)
{
    sw_writer *writer = begin(registry);
    for (size_t i = first; i < first + count; i++) {
        const char *subject = name ? name : sw_arena_format(registry->arena, "skill-%zu", i);
        const char *version = sw_arena_format(registry->arena, "1.0.%zu", i);
        const sw_skill skill = {.version = version, .description = subject};
        const sw_entry *entry = apply(registry, writer, ALICE, release_draft(subject, version, version));
        MUST(sw_writer_describe(writer, entry, sw_catalog_about(registry->arena, &skill), err));
    }
    commit_as(registry, writer, ONLINE);
}

/* What a thief with the online key can do: put in the index, under no rule, an entry that `who` signs and that claims
 * to be `claimed`'s. The log grows by some other entry. */
HELPER void forge(memory_registry *registry, person who, person claimed, sw_entry draft)
{
    sw_ledger *ledger = sw_writer_ledger(begin(registry));
    sw_history *history = NULL;
    MUST(sw_ledger_history(ledger, draft.subject, &history, err));
    draft.sequence = history->entries.count;
    draft.scope_sequence = history->scope ? history->scope->entries.count : 0;
    const sw_entry_binding binding = sw_history_binding(&ledger->authority, history, &draft);
    char *request =
        sw_arena_str(registry->arena, sw_entry_sign(registry->arena, &draft, &binding, registry->keys[who]));
    memcpy(request, sw_public_key_text(key_of(registry, claimed)).text, SW_KEY_TEXT_LENGTH);

    sw_entry *entry = NULL;
    MUST(sw_entry_parse(sw_entry_text(registry->arena, NOW, sw_str_from(request)), ledger->size, registry->arena,
                        &entry, err));
    publish_many(registry, "filler", ledger->size, 1);
    sw_head head = read_registry(registry)->head;
    ledger = sw_writer_ledger(begin(registry));
    sw_strings superseded = {0};
    MUST(sw_ledger_history(ledger, draft.subject, &history, err) && sw_ledger_append(ledger, history, entry, err) &&
         sw_trie_save(ledger->index, memory_put, registry, &superseded, &head.index, err));
    const sw_str revocations = sw_buf_view(&ledger->authority.revocations->text);
    head.revoked = sw_file_ref_of(revocations);
    memory_put(registry, sw_digest_path(SW_REVOKED_FOLDER, &head.revoked.digest).text, revocations, NULL);
    sign_head(registry, head, ONLINE);
}
