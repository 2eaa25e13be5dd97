/* An input is a file of receipts. Read from either end it gives the same lines, and no line or head can crash us. */
#include "format/support/file.h"
#include "swpm/state/receipt_line.h"
#include "swpm/state/receipt_log.h"
#include <sys/mman.h>

static void require(bool condition)
{
    if (!condition)
        abort();
}

static void read_lines(int fd, sw_str whole, bool backward)
{
    SW_AUTO_LINES sw_line_reader reader = {.fd = fd, .end = whole.length, .backward = backward};
    for (size_t done = 0; done < whole.length;) {
        sw_str text;
        require(sw_line_reader_next(&reader, &text, NULL) && text.length > 0);
        const size_t start = backward ? whole.length - done - text.length : done;
        require(sw_str_equal(text, sw_str_slice(whole, start, start + text.length)));
        require(!memchr(text.data, '\n', text.length - 1));
        done += text.length;

        sw_receipt_line line;
        if (sw_receipt_line_parse(text, &line, NULL)) {
            require(!sw_receipt_line_is_ours(&line, &(sw_seal_key){{0}}));
            require(sw_receipt_line_member(&line, "outcome").length < text.length);
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const sw_str whole = {(const char *)data, SW_MIN(size, (size_t)SW_RECEIPT_MAX_BYTES)};
    SW_AUTO_FD int fd = memfd_create("receipts", MFD_CLOEXEC);
    require(sw_fd_write_all(fd, whole, NULL));
    read_lines(fd, whole, false);
    read_lines(fd, whole, true);

    SW_AUTO_FREE char *path = sw_format("/proc/self/fd/%d", fd);
    SW_AUTO_BUF sw_buf head_line = {0};
    SW_AUTO(sw_error) error = NULL;
    sw_receipt_head head;
    require(sw_receipts_verify(NULL, &(sw_receipt_check){.export_path = path}, &head, &head_line, &error) || error);
    return 0;
}
