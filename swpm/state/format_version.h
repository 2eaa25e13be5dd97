/* Refuses, by name, a file that a later swpm wrote. */
#pragma once
#include "format/support/error.h"

/* Fails with the code "newer_format". An older or missing version is the caller's to judge. */
SW_MUST_CHECK static inline bool sw_format_version_check(const char *path, long long found, int known, sw_error **err)
{
    if (found <= known)
        return true;
    sw_error_raise(err, SW_FAILED, "newer_format", "`%s` has format %lld, and this swpm reads format %d", path, found,
                   known);
    return sw_error_hint(err, "upgrade swpm");
}
