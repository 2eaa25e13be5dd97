/* The commands that put a registry on the web. */
#pragma once
#include "format/support/command_line.h"

extern const sw_command serve_command, config_command;
