name: pid-step
version: 1.0.0
entry: pid-step
worker: true
use_when:
  - Holding a temperature, speed, level or pressure at a setpoint
not_for:
  - Reading sensors, driving hardware or choosing the gains
parameters:
  type: object
  required: [setpoint, measurement, dt, kp, output_min, output_max]
  properties:
    setpoint: {type: number, description: The value to hold., examples: [60]}
    measurement: {type: number, description: The sensor's reading., examples: [56]}
    dt: {type: number, exclusiveMinimum: 0, description: Seconds since the last step., examples: [0.5]}
    kp: {type: number, description: Proportional gain., examples: [2]}
    ki: {type: number, default: 0, description: Integral gain per second., examples: [1]}
    kd: {type: number, default: 0, description: Derivative gain in seconds., examples: [0.25]}
    output_min: {type: number, description: The actuator's lower limit., examples: [0]}
    output_max: {type: number, description: The actuator's upper limit., examples: [100]}
    state: &state
      type: object
      description: From the last step's result. Leave it out on the first step.
      required: [integral, measurement]
      properties:
        integral: {type: number}
        measurement: {type: number}
      examples: [{integral: 2, measurement: 56}]
  additionalProperties: false
returns:
  type: object
  properties:
    error: {type: string}
    output: {type: number}
    saturated: {type: boolean}
    state: *state
examples:
  - description: A first step.
    arguments: {setpoint: 60, measurement: 56, dt: 0.5, kp: 2, ki: 1, output_min: 0, output_max: 100}
    result: {output: 10.0, saturated: false, state: {integral: 2.0, measurement: 56.0}}
  - description: A rising measurement brakes the output.
    arguments:
      {setpoint: 60, measurement: 57, dt: 0.5, kp: 2, ki: 1, kd: 0.25, output_min: 0, output_max: 100,
       state: {integral: 2, measurement: 56}}
    result: {output: 9.0, state: {integral: 3.5}}
  - description: At the limit, the integral stands still.
    arguments: {setpoint: 500, measurement: 20, dt: 1, kp: 2, ki: 1, output_min: 0, output_max: 100}
    result: {output: 100.0, saturated: true, state: {integral: 0.0}}
