/* Writing to a registry. */
#pragma once
#include "swpm/sources/delivery.h"
#include "swpm/sources/registry_client.h"

enum { SW_SUBMIT_BATCH_COUNT = 1000, SW_SUBMIT_BATCH_BYTES = 128 * 1024 * 1024 };

/* Signs and sends changes in order, and builds them again when someone else got in first. Up to SW_SUBMIT_BATCH_COUNT
 * changes and SW_SUBMIT_BATCH_BYTES go in one request, which is logged whole or not at all. */
SW_MUST_CHECK bool sw_submit(sw_context *context, const sw_registry_config *registry, const sw_secret_key *key,
                             sw_change *changes, size_t count, sw_error **err);
