/* What passes between libswpm and `swpm-sandbox`, the small program that confines and watches one skill.
 *
 *     swpm-sandbox SCRATCH
 *
 * It makes the folder SCRATCH, and removes it at the end. Descriptor 3 is a socket. The orders come in on it, so that
 * the sandbox can start while they are being worked out: a uint32_t, then that many bytes of words that each end in
 * NUL,
 *
 *     [OPTION...] -- PROGRAM [ARGUMENT...]
 *
 * The program gets our standard streams. Reports go out on the socket, and when its other end closes, for whatever
 * reason, every process of the skill is ended. */
#pragma once
#include <stdint.h>

#define SANDBOX_PROGRAM "swpm-sandbox"
enum { SANDBOX_CHANNEL_FD = 3 };

/* An option is one word: its letter, then its value. */
typedef enum {
    /* A path, with all that is beneath it. A missing one is passed over. */
    SANDBOX_READ = 'r',
    SANDBOX_EXECUTE = 'x', /* And read. */
    SANDBOX_WRITE = 'w',   /* And read. */
    SANDBOX_OVERLAY = 'o', /* As SANDBOX_WRITE, but a read-only file there stays so. */
    SANDBOX_DEVICE = 'd',  /* Read and write, but no change of mode or time. */
    /* A user's grant. It was resolved when it was made, so a link on its way now is someone's trick. */
    SANDBOX_GRANT_READ = 'R',
    SANDBOX_GRANT_WRITE = 'W',

    SANDBOX_NETWORK = 'n',    /* No value. */
    SANDBOX_UNCONFINED = 'u', /* No value. The limits and the clearing up remain. */
    SANDBOX_MEMORY = 'm',     /* In bytes. */
    SANDBOX_VARIABLE = 'e',   /* NAME=value. The program has no others. */
    SANDBOX_MAX_ABI = 'a',    /* Use no more of Landlock than this version has. */
} sandbox_option;

typedef enum {
    SANDBOX_SCRATCH_MADE, /* The first. The value is 0, or an errno that ends it. */
    SANDBOX_STARTED,      /* The value is the program's process id. */
    SANDBOX_NO_LANDLOCK,  /* These three end it, and their value is errno. */
    SANDBOX_NO_SECCOMP,
    SANDBOX_CANNOT_START,
    SANDBOX_DENIED_NETWORK, /* Sent before the program learns of the denial. */
    SANDBOX_OVER_MEMORY,
    SANDBOX_OVER_PROCESSES,
    SANDBOX_ENDED, /* The value is its wait status. None of its processes is left. */
} sandbox_report_kind;

typedef struct {
    int32_t kind, value;
} sandbox_report;

enum { SANDBOX_MAX_PROCESSES = 256 };
#define SANDBOX_MAX_FILE_BYTES (4ULL << 30)
