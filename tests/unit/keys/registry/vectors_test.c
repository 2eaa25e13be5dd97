/* The examples of docs/formats/registry.md are what the code writes. */
#include "format/support/file.h"
#include "tests/unit/keys/registry/memory_registry.h"
#include <stdio.h>

static void expect_example(const sw_buf *page, sw_str example)
{
    SW_AUTO_FREE char *block = sw_format("```text\n%.*s```\n", SW_STR_ARG(example));
    assert_true(example.length > 0);
    if (!strstr(page->data, block)) {
        fputs(block, stderr); /* Too long for cmocka's messages. */
        fail_msg("the page lacks the example above");
    }
}

static sw_str only_shard(memory_registry *registry, const char *folder, sw_str listing)
{
    const sw_str digest = sw_str_slice(listing, listing.length - 1 - SW_DIGEST_HEX_LENGTH, listing.length - 1);
    return file_of(registry, sw_arena_format(registry->arena, "%s/%.*s", folder, SW_STR_ARG(digest)));
}

static void the_format_page_shows_a_real_registry(void **state)
{
    (void)state;
    SW_AUTO(sw_arena) arena = sw_arena_new();
    memory_registry *registry = open_registry(arena);
    publish_many(registry, "pdf", 0, 1);
    sw_reader *reader = read_registry(registry);
    sw_entries releases;
    SW_AUTO_BUF sw_buf proof = {0};
    SW_AUTO_BUF sw_buf page = {0};
    MUST(sw_reader_releases(reader, "pdf", &releases, err) &&
         sw_reader_write_proof(reader, releases.items[0], &proof, err) &&
         sw_file_read(AT_FDCWD, "docs/formats/registry.md", SW_MIB, &page, err));

    expect_example(&page, file_of(registry, "root/1"));
    expect_example(&page, file_of(registry, SW_HEAD_PATH));
    expect_example(&page, file_of(registry, SW_CHECKPOINT_PATH));
    expect_example(&page, only_shard(registry, SW_INDEX_FOLDER, reader->head.index));
    expect_example(&page, only_shard(registry, SW_CATALOG_FOLDER, reader->head.catalog));
    expect_example(&page, sw_buf_view(&proof));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_format_page_shows_a_real_registry)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
