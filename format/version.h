/* Versions (SemVer 2) and ranges of them (npm's grammar). */
#pragma once
#include "format/support/arena.h"
#include "format/support/error.h"

enum { SW_VERSION_MAX_LENGTH = 128, SW_RANGE_MAX_LENGTH = 512 };

typedef struct {
    uint64_t major, minor, patch;
    sw_str prerelease, build; /* Without their `-` and `+`. They point into the text that was parsed. */
} sw_version;

/* Canonical text only. Errors have the code "bad_version". */
SW_MUST_CHECK bool sw_version_parse(sw_str text, sw_version *out, sw_error **err);
/* The canonical text of what a person wrote in a manifest or a tag: `1.0` and `v1.0.0` give `1.0.0`. */
SW_MUST_CHECK bool sw_version_normalize(sw_str text, sw_arena *arena, const char **out, sw_error **err);
/* Negative, zero or positive, by precedence: `build` plays no part. */
int sw_version_compare(const sw_version *a, const sw_version *b);
/* The same for canonical texts. One that is no version sorts first. */
int sw_version_compare_text(const char *a, const char *b);

typedef struct sw_range sw_range;

/* Empty text, `*` and `latest` mean any release. Borrows nothing. Errors have the code "bad_range". */
SW_MUST_CHECK bool sw_range_parse(sw_str text, sw_arena *arena, const sw_range **out, sw_error **err);
/* As in npm, a pre-release matches only where the range names a pre-release of the same three numbers. */
bool sw_range_matches(const sw_range *range, const sw_version *version);
bool sw_range_matches_text(const sw_range *range, const char *version); /* False for what is no version. */
/* True when no version could ever match, as with `>2 <1`. */
bool sw_range_is_impossible(const sw_range *range);
