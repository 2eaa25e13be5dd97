/* The SKILL.md that stands for a bundle with none in an agent's folder. It has the agent call `swpm run`, so the
 * bundle's code is not copied there and only ever runs confined. */
#pragma once
#include "format/skill.h"

/* Appends the whole file, which depends on nothing but its inputs. `folder_name` is the folder that will hold it,
 * which agents expect as its `name`. Set skill->instructions (as sw_skill_load does) to have them included. */
void sw_skill_stub_write(const sw_skill *skill, const char *folder_name, sw_buf *out);
/* Its front matter alone, which keeps the Agent Skills rules whatever the skill's own does. */
void sw_skill_header_write(const sw_skill *skill, const char *folder_name, sw_buf *out);
