/* Any bytes as a tar, and as a compressed payload. What is accepted packs again to the same content digest. */
#include "format/package.h"
#include <zstd.h>

static bool append(void *buffer, sw_str bytes, sw_error **err)
{
    (void)err;
    sw_buf_add(buffer, bytes);
    return true;
}

enum { MAX_FILES = 64, MAX_BYTES = 1 << 20 };

static sw_tree *tree_of(sw_str payload, sw_package_reader *reader)
{
    return sw_package_tree(&(sw_package){.source = {.bytes = payload}, .size = payload.length}, MAX_FILES, MAX_BYTES,
                           reader);
}

static void read_and_repack(sw_str payload, sw_package_reader *reader)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO(sw_error) err = NULL;
    SW_AUTO(sw_tree) tree = tree_of(payload, reader);
    SW_AUTO_BUF sw_buf repacked = {0};
    sw_file_list first, packed, second;
    if (!sw_tree_list(tree, NULL, arena, &first, &err))
        return;
    if (!sw_payload_stream_in_haste(tree, append, &repacked, arena, &packed, &err))
        abort();
    SW_AUTO(sw_tree) again = tree_of(sw_buf_view(&repacked), reader);
    if (!sw_tree_list(again, NULL, arena, &second, &err) || sw_file_list_compare(arena, &first, &second).count)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SW_AUTO(sw_package_reader) reader = sw_package_reader_new();
    read_and_repack((sw_str){(const char *)data, size}, reader);
    SW_AUTO_FREE char *compressed = sw_alloc(ZSTD_compressBound(size));
    read_and_repack((sw_str){compressed, ZSTD_compress(compressed, ZSTD_compressBound(size), data, size, 1)}, reader);
    return 0;
}
