/* One step of a PID controller for each line of JSON on standard input, answered with one line. */
#include <jansson.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    double setpoint, measurement, dt;
    double kp, ki, kd;
    double output_min, output_max;
    double integral, last_measurement;
} step;

static double clamp(double value, double low, double high)
{
    return fmin(fmax(value, low), high);
}

static json_t *failure(const char *message)
{
    return json_pack("{s:s}", "error", message);
}

static bool step_read(json_t *arguments, step *in, json_error_t *error)
{
    json_t *state = NULL;
    if (json_unpack_ex(arguments, error, 0, "{s:F, s:F, s:F, s:F, s?F, s?F, s:F, s:F, s?o}", "setpoint", &in->setpoint,
                       "measurement", &in->measurement, "dt", &in->dt, "kp", &in->kp, "ki", &in->ki, "kd", &in->kd,
                       "output_min", &in->output_min, "output_max", &in->output_max, "state", &state) != 0)
        return false;
    in->last_measurement = in->measurement;
    return !state || json_unpack_ex(state, error, 0, "{s:F, s:F}", "integral", &in->integral, "measurement",
                                    &in->last_measurement) == 0;
}

static json_t *step_take(const step *in)
{
    if (in->dt <= 0)
        return failure("`dt` must be above 0");
    if (in->output_min > in->output_max)
        return failure("`output_min` is above `output_max`");

    const double error = in->setpoint - in->measurement;
    const double direct = in->kp * error - in->kd * (in->measurement - in->last_measurement) / in->dt;
    const double grown = in->integral + in->ki * error * in->dt;
    const double wanted = direct + grown;
    if (!isfinite(wanted))
        return failure("the numbers are too large to give an output");

    /* The integral may grow until the output meets a limit, and may always shrink back from one. */
    const double integral =
        clamp(grown, fmin(in->integral, in->output_min - direct), fmax(in->integral, in->output_max - direct));
    const double output = clamp(wanted, in->output_min, in->output_max);
    return json_pack("{s:f, s:b, s:{s:f, s:f}}", "output", output, "saturated", output != wanted, "state", "integral",
                     integral, "measurement", in->measurement);
}

static json_t *answer(const char *line)
{
    json_error_t error;
    step in = {0};
    json_t *arguments = json_loads(line, JSON_DECODE_INT_AS_REAL, &error);
    json_t *result = arguments && step_read(arguments, &in, &error) ? step_take(&in) : failure(error.text);
    json_decref(arguments);
    return result ? result : failure("the arguments are not UTF-8");
}

int main(void)
{
    char *line = NULL;
    size_t capacity = 0;
    bool writable = true;
    while (writable && getline(&line, &capacity, stdin) > 0) {
        json_t *result = answer(line);
        writable = json_dumpf(result, stdout, JSON_COMPACT) == 0 && putchar('\n') != EOF && fflush(stdout) == 0;
        json_decref(result);
    }
    free(line);
    return writable ? EXIT_SUCCESS : EXIT_FAILURE;
}
