/* Any bytes as a package, an envelope, a key file, and the statement that a hostile publisher signed. */
#include "format/name.h"
#include "keys/statement.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const sw_str bytes = {(const char *)data, size};
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO(sw_error) err = NULL;
    SW_AUTO(sw_secret_key) key = NULL;
    sw_release release = {0};
    if (sw_secret_key_parse(bytes, NULL, &key, &err)) {
        const sw_signature signature = sw_sign(key, bytes);
        if (!sw_signature_is_valid(sw_secret_key_public(key), bytes, &signature))
            abort();
    } else if (sw_statement_read(bytes, arena, &release, &err) ||
               sw_release_open_envelope(bytes, arena, &release, &err) ||
               sw_release_open((sw_package_source){.bytes = bytes}, arena, &release, &err)) {
        if (!sw_name_is_valid(sw_str_from(release.name)) || release.file_count > SW_TREE_MAX_FILES)
            abort();
    }
    return 0;
}
