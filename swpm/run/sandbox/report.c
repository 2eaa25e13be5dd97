/* Tells libswpm what happens in the sandbox. */
#include "swpm/run/sandbox/sandbox.h"
#include <sys/socket.h>

void sandbox_send(sandbox_report_kind kind, int value)
{
    const sandbox_report report = {.kind = (int32_t)kind, .value = value};
    /* Denials can come faster than they are read, and one in the queue says as much as many. */
    const int flags = MSG_NOSIGNAL | (kind == SANDBOX_DENIED_NETWORK ? MSG_DONTWAIT : 0);
    (void)send(SANDBOX_CHANNEL_FD, &report, sizeof report, flags);
}
