/* What an x86-64 processor can do, as the C library found at the start. */
#pragma once

#ifdef __x86_64__
#include <sys/platform/x86.h>
#define SW_PROCESSOR_HAS(feature) CPU_FEATURE_ACTIVE(feature)
#else
#define SW_PROCESSOR_HAS(feature) 0
#endif
