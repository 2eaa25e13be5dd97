/* SHA-256, on the processor's instructions where it has them. */
#pragma once
#include "format/support/error.h"

enum { SW_DIGEST_BYTES = 32, SW_DIGEST_HEX_LENGTH = 64 };

typedef struct {
    unsigned char bytes[SW_DIGEST_BYTES];
} sw_digest;

typedef struct {
    char text[SW_DIGEST_HEX_LENGTH + 1];
} sw_digest_text;

typedef struct {
    uint64_t state[14];
} sw_hasher;

void sw_hasher_start(sw_hasher *hasher);
void sw_hasher_add(sw_hasher *hasher, const void *bytes, size_t length);
/* Quicker than adding one and then the other, as far as the shorter text goes. */
void sw_hasher_add_pair(sw_hasher *first, sw_str first_text, sw_hasher *second, sw_str second_text);
sw_digest sw_hasher_finish(sw_hasher *hasher);

sw_digest sw_sha256(sw_str bytes);
void sw_sha256_each(const sw_str *texts, size_t count, sw_digest *out); /* Quicker than one after the other. */
/* Reads from the descriptor's position to its end. `size` may be NULL. */
SW_MUST_CHECK bool sw_sha256_fd(int fd, sw_digest *out, uint64_t *size, sw_error **err);

bool sw_digest_equal(const sw_digest *a, const sw_digest *b);
sw_digest_text sw_digest_hex(const sw_digest *digest);          /* sw_digest_hex(&d).text lasts for the statement. */
SW_MUST_CHECK bool sw_digest_parse(sw_str hex, sw_digest *out); /* 64 hex digits. */
