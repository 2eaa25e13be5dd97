/* Files compiled into the programs: each one in a `data/` folder of the source.
 *
 * `SW_EMBEDDED(agents_tsv);` declares `agents.tsv` as the sw_str `sw_data_agents_tsv`. A NUL follows its bytes. */
#pragma once
#include "format/support/str.h"

#define SW_EMBEDDED(name) extern const sw_str sw_data_##name
