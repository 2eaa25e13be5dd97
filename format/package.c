/* The outer layout of a package file. */
#include "format/package.h"
#include "format/name.h"
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

/* zstd's first skippable frame: this magic, then a length, both 32 bits with the low byte first. */
static const char FRAME_MAGIC[] = {0x50, 0x2A, 0x4D, 0x18};
enum { FRAME_HEADER_BYTES = 8, HASH_CHUNK_BYTES = 256 * 1024 };

static bool refuse_cut_off(sw_error **err)
{
    sw_error_refuse(err, "bad_package", "the package is cut off");
    return sw_error_hint(err, "copy or download it again");
}

bool sw_package_read(const sw_package *package, uint64_t offset, size_t max_bytes, sw_buf *scratch, sw_str *out,
                     sw_error **err)
{
    const size_t wanted = (size_t)SW_MIN(max_bytes, package->size - offset);
    if (package->source.fd <= 0) {
        *out = sw_str_slice(package->source.bytes, offset, offset + wanted);
        return true;
    }
    sw_buf_set_length(scratch, 0);
    char *room = sw_buf_reserve(scratch, wanted);
    for (size_t have = 0; have < wanted;) {
        const ssize_t count = pread(package->source.fd, room + have, wanted - have, (off_t)(offset + have));
        if (count == 0)
            return refuse_cut_off(err);
        if (count < 0 && errno != EINTR)
            return sw_error_set_errno(err, errno, "cannot read the package");
        have += count < 0 ? 0 : (size_t)count;
    }
    *out = (sw_str){room, wanted};
    return true;
}

static bool measure(sw_package *package, sw_error **err)
{
    struct stat status = {.st_size = (off_t)package->source.bytes.length};
    if (package->source.fd > 0 && fstat(package->source.fd, &status) != 0)
        return sw_error_set_errno(err, errno, "cannot read the package");
    package->size = (uint64_t)status.st_size;
    return package->size <= SW_PACKAGE_MAX_BYTES ||
           sw_error_refuse(err, "too_large", "the package is larger than 2 GiB");
}

bool sw_package_open(sw_package_source source, sw_arena *arena, sw_package *out, sw_error **err)
{
    *out = (sw_package){.source = source};
    SW_AUTO_BUF sw_buf scratch = {0};
    sw_str header;
    if (!measure(out, err) || !sw_package_read(out, 0, FRAME_HEADER_BYTES, &scratch, &header, err))
        return false;
    if (header.length && memcmp(header.data, FRAME_MAGIC, SW_MIN(header.length, sizeof FRAME_MAGIC)) != 0) {
        sw_error_refuse(err, "bad_package", "it is not a signed swpm package");
        return sw_error_hint(err, "`swpm build` makes one from a skill's folder");
    }
    if (header.length < FRAME_HEADER_BYTES)
        return refuse_cut_off(err);
    size_t length = 0;
    for (size_t i = FRAME_HEADER_BYTES; i-- > sizeof FRAME_MAGIC;)
        length = length << 8 | (unsigned char)header.data[i];
    if (length > SW_ENVELOPE_MAX_BYTES)
        return sw_error_refuse(err, "bad_package", "the package's envelope is larger than 1 MiB");
    out->payload_offset = FRAME_HEADER_BYTES + length;
    if (out->payload_offset > out->size)
        return refuse_cut_off(err);
    if (!sw_package_read(out, FRAME_HEADER_BYTES, length, &scratch, &out->envelope, err))
        return false;
    out->envelope.data = sw_arena_str(arena, out->envelope);
    return true;
}

bool sw_package_hash(const sw_package *package, uint64_t offset, sw_digest *out, sw_error **err)
{
    if (package->source.payload_digest && offset == package->payload_offset) {
        *out = *package->source.payload_digest;
        return true;
    }
    SW_AUTO_BUF sw_buf scratch = {0};
    sw_hasher hasher;
    sw_hasher_start(&hasher);
    for (sw_str chunk; offset < package->size; offset += chunk.length) {
        if (!sw_package_read(package, offset, HASH_CHUNK_BYTES, &scratch, &chunk, err))
            return false;
        sw_hasher_add(&hasher, chunk.data, chunk.length);
    }
    *out = sw_hasher_finish(&hasher);
    return true;
}

void sw_package_write_envelope(sw_str envelope, sw_buf *out)
{
    sw_buf_add_bytes(out, FRAME_MAGIC, sizeof FRAME_MAGIC);
    for (size_t i = 0; i < FRAME_HEADER_BYTES - sizeof FRAME_MAGIC; i++)
        sw_buf_add_char(out, (char)(envelope.length >> (8 * i)));
    sw_buf_add(out, envelope);
}

char *sw_package_file_name(sw_arena *arena, const char *name, const char *version)
{
    return sw_arena_format(arena, "%s-%s" SW_PACKAGE_SUFFIX, sw_name_flatten(arena, name), version);
}
