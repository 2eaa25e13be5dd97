/* The in-toto statement that a publisher signs. For release.c only. */
#pragma once
#include "keys/release.h"

#define SW_STATEMENT_MEDIA_TYPE "application/vnd.in-toto+json"

void sw_statement_write(const sw_release *release, sw_buf *out);
/* Fills all of *out but its publisher, envelope and package. */
SW_MUST_CHECK bool sw_statement_read(sw_str body, sw_arena *arena, sw_release *out, sw_error **err);
