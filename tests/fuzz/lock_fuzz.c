/* swpm.lock and the skills of swpm.yaml. A lock that is read must be written so that it reads back the same. */
#include "format/lock.h"
#include "swpm/project/wants.h"
#include "swpm/state/settings_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const sw_str text = {(const char *)data, size};
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO(sw_error) err = NULL;
    SW_AUTO(json_t) settings = NULL;
    sw_map wants = {0};
    if (sw_settings_parse(text, "swpm.yaml", &settings, &err) && !sw_wants_read(settings, arena, &wants, &err) && !err)
        abort();

    sw_lock lock, again;
    if (!sw_lock_parse(text, arena, &lock, &err))
        return 0;
    lock.python = NULL;
    SW_AUTO_BUF sw_buf written = {0};
    sw_lock_write(&lock, &written);
    if (!sw_lock_parse(sw_buf_view(&written), arena, &again, &err) || again.pins.count != lock.pins.count)
        abort();
    for (size_t i = 0; i < lock.pins.count; i++)
        if (!sw_pin_equal(&lock.pins.items[i], &again.pins.items[i]) || !sw_pin_label(arena, &lock.pins.items[i]))
            abort();
    return 0;
}
