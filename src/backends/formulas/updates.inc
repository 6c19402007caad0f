/* Optimizers' steps, with the operands and constants that formulas.h names: part of formulas.inc.
 *
 * If there is a list, they step only the columns that it names. */

INLINE spot listed(const sweep *job, spot at) {
    return job->list ? in_column(at, job->list[at.column]) : at;
}

/* Clipping is PyTorch's, with its guard against a norm of 0. */
INLINE real gradient_share(const sweep *job) {
    const double share = job->constants[UPDATE_SHARE];
    if (!job->operands[UPDATE_SQUARED_NORM].data)
        return (real)share;
    const double norm = share * sqrt((double)*entry(job, UPDATE_SQUARED_NORM, 0, 0)) + 1e-6;
    const double limit = job->constants[UPDATE_NORM_LIMIT];
    return (real)(norm <= limit ? share : share * limit / norm);
}

INLINE vector mean_gradient(const sweep *job, spot at) {
    return gradient_share(job) * get(job, UPDATE_GRADIENT, at) +
           constant(job, UPDATE_WEIGHT_DECAY) * get(job, UPDATE_PARAMETERS, at);
}

INLINE void descend(const sweep *job, spot at, vector direction) {
    put(job, UPDATE_PARAMETERS, at,
        get(job, UPDATE_PARAMETERS, at) - constant(job, UPDATE_RATE) * direction);
}

/* Decays a running sum, adds to it, and returns it. The gain is the constant after the decay. */
INLINE vector advance(const sweep *job, spot at, int sum, int decay, vector term) {
    const vector next = constant(job, decay) * get(job, sum, at) + constant(job, decay + 1) * term;
    put(job, sum, at, next);
    return next;
}

FORMULA(descent) {
    at = listed(job, at);
    descend(job, at, mean_gradient(job, at));
}

FORMULA(momentum) {
    at = listed(job, at);
    const vector gradient = mean_gradient(job, at);
    const vector velocity = advance(job, at, UPDATE_VELOCITY, UPDATE_VELOCITY_DECAY, gradient);
    descend(job, at, velocity);
}

/* Nesterov's: the step that the velocity would take next if the gradient stayed. */
FORMULA(lookahead) {
    at = listed(job, at);
    const vector gradient = mean_gradient(job, at);
    const vector velocity = advance(job, at, UPDATE_VELOCITY, UPDATE_VELOCITY_DECAY, gradient);
    descend(job, at, gradient + constant(job, UPDATE_VELOCITY_DECAY) * velocity);
}

/* Divides by the root of the running sum of squares. The velocity is optional. Squares that have
 * overflowed would stop all steps unnoticed, so the last factor turns them into NaN. */
FORMULA(adaptive) {
    at = listed(job, at);
    const vector gradient = mean_gradient(job, at);
    const vector squares =
        advance(job, at, UPDATE_SQUARES, UPDATE_SQUARES_DECAY, gradient * gradient);
    const vector velocity = job->operands[UPDATE_VELOCITY].data
                                ? advance(job, at, UPDATE_VELOCITY, UPDATE_VELOCITY_DECAY, gradient)
                                : gradient;
    descend(job, at,
            velocity / (vector_sqrt(squares) + constant(job, UPDATE_EPSILON)) * (1 + 0 * squares));
}

/* The velocity is the running mean of the squared steps. Overflow is shown as above. */
FORMULA(adadelta) {
    at = listed(job, at);
    const real epsilon = constant(job, UPDATE_EPSILON);
    const vector gradient = mean_gradient(job, at);
    const vector squares =
        advance(job, at, UPDATE_SQUARES, UPDATE_SQUARES_DECAY, gradient * gradient);
    const vector step = gradient * vector_sqrt(get(job, UPDATE_VELOCITY, at) + epsilon) /
                        vector_sqrt(squares + epsilon);
    advance(job, at, UPDATE_VELOCITY, UPDATE_SQUARES_DECAY, step * step);
    descend(job, at, step * (1 + 0 * squares));
}
