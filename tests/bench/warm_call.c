/* Times calls through libswpm, and prints each in microseconds. Usage: warm_call SKILL ARGUMENTS COUNT */
#include <stdio.h>
#include <stdlib.h>
#include <swpm.h>
#include <time.h>

static double now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return SWPM_USAGE;
    swpm *handle = NULL;
    char *json = NULL;
    swpm_status status = swpm_open(NULL, &handle, &json);
    const swpm_request request = {.skill = argv[1], .arguments = argv[2]};
    for (long left = strtol(argv[3], NULL, 10); left > 0 && status == SWPM_OK; left--) {
        swpm_free(json);
        const double start = now_us();
        status = swpm_call(handle, &request, &json);
        printf("%.1f\n", now_us() - start);
    }
    if (status != SWPM_OK)
        fprintf(stderr, "%s\n", json);
    swpm_free(json);
    swpm_close(handle);
    return (int)status;
}
