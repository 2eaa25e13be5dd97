/* Tells by its name that a file holds secrets, which are neither published nor shown to a model. */
#pragma once
#include <stdbool.h>

bool sw_file_holds_secrets(const char *path);
