/* Signed text has one spelling. */
#include "format/support/codec.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void no_other_byte_passes_for_a_base64_digit(void **state)
{
    (void)state;
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (int byte = 1; byte < 256; byte++) {
        const char text[] = {'A', (char)byte, 'A', 'A'};
        const bool is_digit = strchr(digits, byte) != NULL;
        char exact[3];
        SW_AUTO_BUF sw_buf out = {0};
        if (sw_base64_decode_exact((sw_str){text, sizeof text}, exact, sizeof exact) != is_digit ||
            sw_base64_decode((sw_str){text, sizeof text}, &out) != (is_digit || byte == '-' || byte == '_'))
            fail_msg("the byte 0x%02x", byte);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_other_byte_passes_for_a_base64_digit)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
