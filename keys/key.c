/* Ed25519 through libsodium, and the layouts of minisign's key files. */
#include "keys/key.h"
#include "format/support/codec.h"
#include "format/support/encoding.h"
#include "format/support/file.h"
#include "format/support/sha256.h"
#include <errno.h>
#include <sodium.h>
#include <stdio.h>

enum { ID_BYTES = 8, CHECKSUM_BYTES = 32 };

/* scrypt over 128 MiB. Unlike minisign's own 1 GiB it fits a small CI machine, and minisign reads the cost from the
 * file. */
#define SCRYPT_OPERATIONS (UINT64_C(1) << 22)
#define SCRYPT_MEMORY (UINT64_C(1) << 27)
/* A file cannot demand more than twice what minisign writes. */
#define SCRYPT_MAX_OPERATIONS (UINT64_C(1) << 26)
#define SCRYPT_MAX_MEMORY (UINT64_C(1) << 31)

typedef struct {
    unsigned char algorithm[2], id[ID_BYTES];
    sw_public_key key;
} public_layout;

typedef struct {
    unsigned char id[ID_BYTES], secret[crypto_sign_SECRETKEYBYTES], checksum[CHECKSUM_BYTES];
} secret_part;

typedef struct {
    unsigned char algorithm[2], kdf[2], checksum_algorithm[2];
    unsigned char salt[crypto_pwhash_scryptsalsa208sha256_SALTBYTES], operations[8], memory[8];
    secret_part part;
} secret_layout;

_Static_assert(sizeof(public_layout) == 42 && sizeof(secret_layout) == 158, "minisign's layouts have no padding");

struct sw_secret_key {
    unsigned char id[ID_BYTES]; /* The file's own, which minisign's signatures name. */
    unsigned char secret[crypto_sign_SECRETKEYBYTES];
    sw_public_key public_key;
};

void sw_secret_release(sw_buf *secret)
{
    if (secret->data)
        sodium_memzero(secret->data, secret->capacity);
    sw_buf_release(secret);
}

static uint64_t load_le64(const unsigned char bytes[8])
{
    uint64_t value = 0;
    for (size_t i = 0; i < 8; i++)
        value |= (uint64_t)bytes[i] << (8 * i);
    return value;
}

static void store_le64(uint64_t value, unsigned char bytes[8])
{
    for (size_t i = 0; i < 8; i++)
        bytes[i] = (unsigned char)(value >> (8 * i));
}

static void derive_id(const sw_public_key *key, unsigned char id[ID_BYTES])
{
    const sw_digest digest = sw_sha256((sw_str){(const char *)key->bytes, sizeof key->bytes});
    memcpy(id, digest.bytes, ID_BYTES);
}

static sw_key_text id_text(const unsigned char id[ID_BYTES])
{
    sw_key_text out;
    (void)snprintf(out.text, sizeof out.text, "%016llX", (unsigned long long)load_le64(id));
    return out;
}

static sw_key_text public_text(const sw_public_key *key, const unsigned char id[ID_BYTES])
{
    public_layout layout = {.algorithm = {'E', 'd'}, .key = *key};
    memcpy(layout.id, id, ID_BYTES);
    sw_key_text out;
    sodium_bin2base64(out.text, sizeof out.text, (const unsigned char *)&layout, sizeof layout,
                      sodium_base64_VARIANT_ORIGINAL);
    return out;
}

sw_key_text sw_public_key_text(const sw_public_key *key)
{
    unsigned char id[ID_BYTES];
    derive_id(key, id);
    return public_text(key, id);
}

sw_key_text sw_public_key_id(const sw_public_key *key)
{
    unsigned char id[ID_BYTES];
    derive_id(key, id);
    return id_text(id);
}

/* Decodes the first line that is no comment into a layout of exactly `size` bytes that starts with `Ed`. */
static bool decode_key_line(sw_str text, void *layout, size_t size)
{
    SW_AUTO_SECRET sw_buf clean = {0};
    sw_text_decode(sw_str_slice(text, 0, SW_KEY_FILE_MAX_BYTES), &clean);
    sw_str rest = sw_buf_view(&clean);
    for (sw_str line; sw_str_next_line(&rest, &line);) {
        line = sw_str_trim(line);
        if (line.length && !sw_str_starts_with(line, "untrusted comment:"))
            return sw_base64_decode_exact(line, layout, size) && memcmp(layout, "Ed", 2) == 0;
    }
    return false;
}

/* Messages never quote the text, which may be a secret given in the wrong place. */
bool sw_public_key_parse(sw_str text, sw_public_key *out, sw_error **err)
{
    public_layout layout;
    if (decode_key_line(text, &layout, sizeof layout)) {
        *out = layout.key;
        return true;
    }
    secret_layout secret;
    const bool is_secret = decode_key_line(text, &secret, sizeof secret);
    sodium_memzero(&secret, sizeof secret);
    sw_error_raise(err, SW_FAILED, "bad_key", "%s",
                   is_secret ? "this is a secret key, where a public one is needed" : "this is not a public key");
    return sw_error_hint(err, "a public key is 56 characters that start with `RW`; `swpm key export` prints yours");
}

bool sw_public_key_from_argument(const char *argument, sw_public_key *out, sw_error **err)
{
    if (sw_public_key_parse(sw_str_from(argument), out, err))
        return true;
    if (!sw_file_exists(AT_FDCWD, argument))
        return sw_error_wrap(err, "the key given is neither a file nor a key's text");
    sw_error_clear(err);
    SW_AUTO_SECRET sw_buf text = {0};
    return (sw_file_read(AT_FDCWD, argument, SW_KEY_FILE_MAX_BYTES, &text, err) &&
            sw_public_key_parse(sw_buf_view(&text), out, err)) ||
           sw_error_wrap(err, "cannot read the key `%s`", argument);
}

bool sw_public_key_equal(const sw_public_key *a, const sw_public_key *b)
{
    return memcmp(a->bytes, b->bytes, sizeof a->bytes) == 0;
}

bool sw_signature_is_valid(const sw_public_key *key, sw_str message, const sw_signature *signature)
{
    return crypto_sign_verify_detached(signature->bytes, (const unsigned char *)message.data, message.length,
                                       key->bytes) == 0;
}

sw_secret_key *sw_secret_key_from_seed(const unsigned char seed[32])
{
    sw_secret_key *key = SW_NEW(sw_secret_key);
    crypto_sign_seed_keypair(key->public_key.bytes, key->secret, seed);
    derive_id(&key->public_key, key->id);
    return key;
}

sw_secret_key *sw_secret_key_generate(void)
{
    unsigned char seed[crypto_sign_SEEDBYTES];
    if (sodium_init() < 0)
        abort();
    randombytes_buf(seed, sizeof seed);
    sw_secret_key *key = sw_secret_key_from_seed(seed);
    sodium_memzero(seed, sizeof seed);
    return key;
}

void sw_secret_key_free(sw_secret_key *key)
{
    if (key)
        sodium_memzero(key, sizeof *key);
    free(key);
}

const sw_public_key *sw_secret_key_public(const sw_secret_key *key)
{
    return &key->public_key;
}

sw_signature sw_sign(const sw_secret_key *key, sw_str message)
{
    sw_signature signature;
    crypto_sign_detached(signature.bytes, NULL, (const unsigned char *)message.data, message.length, key->secret);
    return signature;
}

static void compute_checksum(const secret_layout *layout, unsigned char out[CHECKSUM_BYTES])
{
    crypto_generichash_state state;
    crypto_generichash_init(&state, NULL, 0, CHECKSUM_BYTES);
    crypto_generichash_update(&state, layout->algorithm, sizeof layout->algorithm);
    crypto_generichash_update(&state, layout->part.id, sizeof layout->part.id);
    crypto_generichash_update(&state, layout->part.secret, sizeof layout->part.secret);
    crypto_generichash_final(&state, out, CHECKSUM_BYTES);
}

/* Encrypts or decrypts: both are the same XOR. */
static bool apply_passphrase(secret_layout *layout, const char *passphrase, sw_error **err)
{
    const uint64_t operations = load_le64(layout->operations), memory = load_le64(layout->memory);
    if (operations > SCRYPT_MAX_OPERATIONS || memory > SCRYPT_MAX_MEMORY)
        return sw_error_raise(err, SW_FAILED, "bad_key",
                              "the key asks for more than 2 GiB or minutes of work to unlock");
    unsigned char stream[sizeof layout->part];
    if (sodium_init() < 0 || crypto_pwhash_scryptsalsa208sha256(stream, sizeof stream, passphrase, strlen(passphrase),
                                                                layout->salt, operations, memory) != 0)
        return sw_error_set_errno(err, errno, "cannot derive a key from the passphrase");
    unsigned char *part = (unsigned char *)&layout->part;
    for (size_t i = 0; i < sizeof stream; i++)
        part[i] ^= stream[i];
    sodium_memzero(stream, sizeof stream);
    return true;
}

static bool unlock(secret_layout *layout, const char *passphrase, sw_error **err)
{
    if (layout->kdf[0] == 0 && layout->kdf[1] == 0)
        return true;
    if (memcmp(layout->kdf, "Sc", 2) != 0)
        return sw_error_raise(err, SW_FAILED, "bad_key", "the key is encrypted in a way that this swpm does not know");
    if (!passphrase)
        return sw_error_raise(err, SW_FAILED, "passphrase_needed", "the key needs its passphrase");
    if (!apply_passphrase(layout, passphrase, err))
        return false;
    unsigned char checksum[CHECKSUM_BYTES];
    compute_checksum(layout, checksum);
    return sodium_memcmp(checksum, layout->part.checksum, sizeof checksum) == 0 ||
           sw_error_raise(err, SW_FAILED, "wrong_passphrase", "the passphrase is wrong");
}

static bool key_from_layout(secret_layout *layout, const char *passphrase, sw_secret_key **out, sw_error **err)
{
    if (!unlock(layout, passphrase, err))
        return false;
    /* A key without a passphrase has no checksum, but its two halves must agree. */
    SW_AUTO(sw_secret_key) key = sw_secret_key_from_seed(layout->part.secret);
    if (sodium_memcmp(key->secret, layout->part.secret, sizeof key->secret) != 0)
        return sw_error_raise(err, SW_FAILED, "bad_key", "the key is damaged");
    memcpy(key->id, layout->part.id, ID_BYTES);
    *out = SW_STEAL(key);
    return true;
}

bool sw_secret_key_parse(sw_str text, const char *passphrase, sw_secret_key **out, sw_error **err)
{
    sw_public_key public_key;
    if (sw_public_key_parse(text, &public_key, NULL))
        return sw_error_raise(err, SW_FAILED, "bad_key", "this is a public key, and signing needs the secret one");
    secret_layout layout;
    const bool done = decode_key_line(text, &layout, sizeof layout)
                          ? key_from_layout(&layout, passphrase, out, err)
                          : sw_error_raise(err, SW_FAILED, "bad_key", "this is not a minisign secret key");
    sodium_memzero(&layout, sizeof layout);
    return done;
}

bool sw_secret_key_load(int dir_fd, const char *path, const char *passphrase, sw_secret_key **out, sw_error **err)
{
    SW_AUTO_SECRET sw_buf text = {0};
    return sw_file_read(dir_fd, path, SW_KEY_FILE_MAX_BYTES, &text, err) &&
           (sw_secret_key_parse(sw_buf_view(&text), passphrase, out, err) ||
            sw_error_wrap(err, "cannot read the key `%s`", path));
}

static bool lock(secret_layout *layout, const char *passphrase, sw_error **err)
{
    memcpy(layout->kdf, "Sc", sizeof layout->kdf);
    randombytes_buf(layout->salt, sizeof layout->salt);
    store_le64(SCRYPT_OPERATIONS, layout->operations);
    store_le64(SCRYPT_MEMORY, layout->memory);
    return apply_passphrase(layout, passphrase, err);
}

bool sw_secret_key_format(const sw_secret_key *key, const char *passphrase, sw_buf *out, sw_error **err)
{
    secret_layout layout = {.algorithm = {'E', 'd'}, .checksum_algorithm = {'B', '2'}};
    memcpy(layout.part.id, key->id, ID_BYTES);
    memcpy(layout.part.secret, key->secret, sizeof key->secret);
    compute_checksum(&layout, layout.part.checksum);
    const bool done = !passphrase || lock(&layout, passphrase, err);
    if (done) {
        sw_buf_reserve(out, SW_KEY_FILE_MAX_BYTES); /* Growing later would leave a copy of the secret behind. */
        sw_buf_printf(out, "untrusted comment: minisign %ssecret key\n", passphrase ? "encrypted " : "");
        sw_base64_encode((sw_str){(const char *)&layout, sizeof layout}, out);
        sw_buf_add_char(out, '\n');
    }
    sodium_memzero(&layout, sizeof layout);
    return done;
}

void sw_secret_key_format_public(const sw_secret_key *key, sw_buf *out)
{
    sw_buf_printf(out, "untrusted comment: minisign public key %s\n%s\n", id_text(key->id).text,
                  public_text(&key->public_key, key->id).text);
}

bool sw_secret_key_save(int dir_fd, const char *path, const sw_secret_key *key, const char *passphrase, sw_error **err)
{
    SW_AUTO_SECRET sw_buf text = {0};
    return sw_secret_key_format(key, passphrase, &text, err) &&
           sw_file_write(dir_fd, path, sw_buf_view(&text), SW_WRITE_SYNC | SW_WRITE_PRIVATE | SW_WRITE_NEW, err);
}
