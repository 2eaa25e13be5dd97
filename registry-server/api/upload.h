/* The packages of a submission, received and checked one by one, in bounded memory. */
#pragma once
#include "registry-server/http/exchange.h"
#include "registry-server/store/store.h"

/* Packages stay in memory, and reach the disk through the journal, until they add up to this. The rest go to files. */
#define UPLOAD_MEMORY_BYTES (8 * SW_MIB)

typedef struct {
    sw_str about;     /* Its row of the catalog. */
    sw_str bytes;     /* Empty when it is in a file. */
    const char *path; /* Of that file, which goes with the store's arena unless it is placed. */
} api_upload;

/* Gives an upload for each entry: a zeroed one for those that are no release. */
SW_MUST_CHECK bool api_uploads_receive(http_exchange *exchange, store *registry, const sw_entries *entries,
                                       api_upload **out, sw_error **err);
/* Moves the uploads that are in files to their place, and syncs them. */
SW_MUST_CHECK bool api_uploads_place(store *registry, const sw_entries *entries, const api_upload *uploads,
                                     sw_error **err);

/* A body that ends sooner fails with the code "cut_off". */
SW_MUST_CHECK bool api_read_exactly(http_exchange *exchange, void *bytes, size_t size, sw_error **err);
