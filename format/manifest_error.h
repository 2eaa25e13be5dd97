/* How every reader of a manifest's keys fails. */
#pragma once
#include "format/support/error.h"

#define sw_manifest_error(err, ...) sw_error_raise(err, SW_FAILED, "bad_manifest", __VA_ARGS__)
