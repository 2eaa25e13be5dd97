/* Makes the copy of a skill that an agent reads. */
#pragma once
#include "swpm/project/prefix.h"

/* Fills the new folder `to` from the skill's files in `from`. The agent will know the copy by the last part of
 * `copy->path`. Sets the copy's form, and lists what was written. */
SW_MUST_CHECK bool sw_agent_copy_make(const sw_pin *pin, const char *from, const char *to, sw_arena *arena,
                                      sw_copy *copy, sw_file_list *files, sw_error **err);
