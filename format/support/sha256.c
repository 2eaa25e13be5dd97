/* SHA-256 through libcrypto's direct functions: its EVP layer takes longer to start than a no-op install does. */
#define OPENSSL_SUPPRESS_DEPRECATED
#include "format/support/sha256.h"
#include "format/support/codec.h"
#include <errno.h>
#include <openssl/sha.h>
#include <unistd.h>

_Static_assert(sizeof(SHA256_CTX) <= sizeof(sw_hasher), "sw_hasher holds libcrypto's state");

void sw_hasher_start(sw_hasher *hasher)
{
    SHA256_Init((SHA256_CTX *)hasher);
}

void sw_hasher_add(sw_hasher *hasher, const void *bytes, size_t length)
{
    SHA256_Update((SHA256_CTX *)hasher, bytes, length);
}

sw_digest sw_hasher_finish(sw_hasher *hasher)
{
    sw_digest digest;
    SHA256_Final(digest.bytes, (SHA256_CTX *)hasher);
    return digest;
}

sw_digest sw_sha256(sw_str bytes)
{
    sw_hasher hasher;
    sw_hasher_start(&hasher);
    sw_hasher_add(&hasher, bytes.data, bytes.length);
    return sw_hasher_finish(&hasher);
}

typedef struct {
    sw_hasher hasher;
    sw_str rest;
    sw_digest *out;
} stream;

static void advance_both(stream *a, stream *b)
{
    const size_t length = SW_MIN(a->rest.length, b->rest.length);
    sw_hasher_add_pair(&a->hasher, sw_str_slice(a->rest, 0, length), &b->hasher, sw_str_slice(b->rest, 0, length));
    a->rest = sw_str_slice(a->rest, length, SIZE_MAX);
    b->rest = sw_str_slice(b->rest, length, SIZE_MAX);
}

static void finish(stream *text)
{
    if (!text->out)
        return;
    sw_hasher_add(&text->hasher, text->rest.data, text->rest.length);
    *text->out = sw_hasher_finish(&text->hasher);
}

void sw_sha256_each(const sw_str *texts, size_t count, sw_digest *out)
{
    stream waiting = {0};
    for (size_t i = 0; i < count; i++) {
        stream next = {.rest = texts[i], .out = &out[i]};
        sw_hasher_start(&next.hasher);
        advance_both(&waiting, &next);
        const bool next_is_longer = next.rest.length > waiting.rest.length;
        finish(next_is_longer ? &waiting : &next);
        if (next_is_longer)
            waiting = next;
    }
    finish(&waiting);
}

bool sw_sha256_fd(int fd, sw_digest *out, uint64_t *size, sw_error **err)
{
    sw_hasher hasher;
    sw_hasher_start(&hasher);
    char chunk[64 * 1024];
    uint64_t total = 0;
    for (ssize_t count; (count = read(fd, chunk, sizeof chunk)) != 0;) {
        if (count < 0 && errno == EINTR)
            continue;
        if (count < 0)
            return sw_error_set_errno(err, errno, "a read failed");
        sw_hasher_add(&hasher, chunk, (size_t)count);
        total += (uint64_t)count;
    }
    *out = sw_hasher_finish(&hasher);
    if (size)
        *size = total;
    return true;
}

bool sw_digest_equal(const sw_digest *a, const sw_digest *b)
{
    return memcmp(a->bytes, b->bytes, SW_DIGEST_BYTES) == 0;
}

sw_digest_text sw_digest_hex(const sw_digest *digest)
{
    sw_digest_text hex;
    sw_hex_encode(digest->bytes, SW_DIGEST_BYTES, hex.text);
    return hex;
}

bool sw_digest_parse(sw_str hex, sw_digest *out)
{
    return sw_hex_decode(hex, out->bytes, SW_DIGEST_BYTES);
}
