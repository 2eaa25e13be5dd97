/* Lets a person at a terminal choose among a collection's skills. */
#pragma once
#include "swpm/sources/discover.h"

/* For sw_choice.pick, when cli->interactive. `user` is the cli_context. */
sw_pick_function cli_pick_skills;
