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

static void base64_has_one_alphabet_and_no_spare_bits(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", ""},           {"QQ==", "A"},      {"QUI=", "AB"},        {"QUJD", "ABC"},  {"QUI", "AB"},
        {"Pj4+", ">>>"},    {"Pj4-", ">>>"},    {"Pz8_QQ==", "???A"},  {"Pj4+QQ", NULL}, {"Pj4+Pj4-", NULL},
        {"QR==", NULL},     {"QUJ=", NULL},     {"QQ=", NULL},         {"Q===", NULL},   {"====", NULL},
        {"QQ==QUJD", NULL}, {"    QUJD", NULL}, {"QUJD\r\n\r\n", NULL}};
    for (size_t i = 0; i < SW_COUNT(cases); i++) {
        SW_AUTO_BUF sw_buf out = {0};
        sw_buf_add_char(&out, '.');
        if (sw_base64_decode(sw_str_from(cases[i][0]), &out) != (cases[i][1] != NULL))
            fail_msg("`%s`", cases[i][0]);
        assert_string_equal(out.data + 1, cases[i][1] ? cases[i][1] : "");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_other_byte_passes_for_a_base64_digit),
                                       cmocka_unit_test(base64_has_one_alphabet_and_no_spare_bits)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
