/* The preview: a small registry's whole index under a fixed name, so that a client can ask for it before it has seen
 * the head. Nothing signs it, because the head has the digest of each of its parts. */
#include "keys/registry/snapshot.h"

typedef struct {
    const char *folder;
    sw_file_ref ref;
} preview_part;
typedef SW_VEC(preview_part) preview_parts;

static bool list_parts(const sw_head *head, sw_fetcher *fetcher, preview_parts *out, sw_error **err)
{
    sw_trie *index = NULL;
    sw_trie_files files;
    if (!sw_trie_open(&sw_index_shape, head->index, fetcher, &index, err) || !sw_trie_list(index, false, &files, err))
        return false;
    uint64_t total = head->revoked.length;
    SW_EACH (file, &files) {
        total += file->ref.length;
        if (!file->is_shard)
            return true;
    }
    if (total > SW_PREVIEW_MAX_BYTES)
        return true;
    SW_EACH (file, &files)
        SW_PUSH(fetcher->arena, out, (preview_part){SW_INDEX_FOLDER, file->ref});
    SW_PUSH(fetcher->arena, out, (preview_part){SW_REVOKED_FOLDER, head->revoked});
    return true;
}

bool sw_preview_write(const sw_head *head, sw_fetcher *fetcher, sw_buf *out, sw_error **err)
{
    preview_parts parts = {0};
    if (!list_parts(head, fetcher, &parts, err))
        return false;
    SW_EACH (part, &parts)
        sw_fetcher_want_ref(fetcher, part->folder, &part->ref);
    SW_EACH (part, &parts) {
        sw_str bytes;
        if (!sw_fetcher_get_ref(fetcher, part->folder, &part->ref, &bytes, err))
            return false;
        sw_buf_add(out, bytes);
    }
    return true;
}

bool sw_preview_offer(const sw_head *head, sw_fetcher *fetcher, sw_str preview, sw_error **err)
{
    preview_parts parts = {0};
    if (!list_parts(head, fetcher, &parts, err))
        return false;
    SW_EACH (part, &parts) {
        sw_fetcher_offer(fetcher, part->folder, &part->ref, sw_str_slice(preview, 0, part->ref.length));
        preview = sw_str_slice(preview, part->ref.length, preview.length);
    }
    return true;
}
