/* How a command of swpm-registry reports. */
#include "registry-server/admin/invocation.h"
#include "format/support/json.h"
#include "format/support/text.h"
#include <stdio.h>

void admin_report(const admin_invocation *invocation, json_t *document, const char *format, ...)
{
    SW_AUTO_BUF sw_buf out = {0};
    if (invocation->json) {
        sw_json_write(document, JSON_INDENT(2), &out);
    } else {
        SW_AUTO_BUF sw_buf text = {0};
        va_list arguments;
        va_start(arguments, format);
        sw_buf_vprintf(&text, format, arguments);
        va_end(arguments);
        sw_text_add_printable(&out, sw_str_trim(sw_buf_view(&text)));
    }
    json_decref(document);
    (void)puts(sw_buf_text(&out));
    (void)fflush(stdout);
}
