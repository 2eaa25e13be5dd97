/* Where packages wait between being built and being sent. */
#pragma once
#include "swpm/sources/delivery.h"

/* A file with no name that holds packages until they are sent. It goes with the arena. Threads may share it. */
typedef struct sw_outbox sw_outbox;
SW_MUST_CHECK bool sw_outbox_open(sw_context *context, sw_arena *arena, sw_outbox **out, sw_error **err);
/* Copies the release's package there, and gives the change that publishes it, which borrows the release's texts. */
SW_MUST_CHECK bool sw_outbox_add(sw_outbox *outbox, const sw_release *release, sw_change *out, sw_error **err);
