/* One step of an LSTM or a GRU, with the operands that formulas.h names: part of formulas.inc. */

/* The LSTM:
 *
 *   i = sigmoid(a_i + p_i c')     f = sigmoid(a_f + p_f c')     g = tanh(a_g)
 *   c = f c' + i g                o = sigmoid(a_o + p_o c)      h = o tanh(c)
 *
 * Here c' is the cell of the step before, a are the gates' sums, and p the peepholes. */

INLINE vector gate_sum(const sweep *job, spot at, int which) {
    const spot in_gate = in_block(job, at, which);
    return get(job, LSTM_GATES, in_gate) + get(job, LSTM_BIASES, in_gate);
}

INLINE vector peephole(const sweep *job, spot at, int which) {
    return get_optional(job, LSTM_PEEPHOLES, in_block(job, at, which));
}

/* The gates come as sums without their biases, and leave as i, f, g and o. */
FORMULA(lstm) {
    const vector before = get_optional(job, LSTM_CELL_BEFORE, at);
    const vector i = gate(gate_sum(job, at, GATE_I) + peephole(job, at, PEEPHOLE_I) * before);
    const vector f = gate(gate_sum(job, at, GATE_F) + peephole(job, at, PEEPHOLE_F) * before);
    const vector g = squash(gate_sum(job, at, GATE_G));
    const vector cell = f * before + i * g;
    const vector o = gate(gate_sum(job, at, GATE_O) + peephole(job, at, PEEPHOLE_O) * cell);
    put(job, LSTM_GATES, in_block(job, at, GATE_I), i);
    put(job, LSTM_GATES, in_block(job, at, GATE_F), f);
    put(job, LSTM_GATES, in_block(job, at, GATE_G), g);
    put(job, LSTM_GATES, in_block(job, at, GATE_O), o);
    put(job, LSTM_CELL, at, cell);
    put(job, LSTM_OUTPUT, at, o * squash(cell));
}

/* Replaces the gates by the gradients of their sums. The gradients that the next step sends back to
 * the output and to the cell are first clipped to within the constant. The cell's is then replaced
 * by the one for the step before. */
FORMULA(lstm_gradient) {
    const real limit = constant(job, 0);
    const vector i = get(job, LSTM_GATES, in_block(job, at, GATE_I));
    const vector f = get(job, LSTM_GATES, in_block(job, at, GATE_F));
    const vector g = get(job, LSTM_GATES, in_block(job, at, GATE_G));
    const vector o = get(job, LSTM_GATES, in_block(job, at, GATE_O));
    const vector before = get_optional(job, LSTM_CELL_BEFORE, at);
    const vector squashed = squash(get(job, LSTM_CELL, at));

    const vector of_output =
        get(job, LSTM_OUTPUT, at) + clamp(get(job, LSTM_OUTPUT_CARRIED, at), -limit, limit);
    const vector of_o = of_output * squashed * o * (1 - o);
    const vector of_cell = of_output * o * (1 - squashed * squashed) +
                           of_o * peephole(job, at, PEEPHOLE_O) +
                           clamp(get(job, LSTM_CELL_CARRIED, at), -limit, limit);
    const vector of_i = of_cell * g * i * (1 - i);
    const vector of_f = of_cell * before * f * (1 - f);
    put(job, LSTM_GATES, in_block(job, at, GATE_I), of_i);
    put(job, LSTM_GATES, in_block(job, at, GATE_F), of_f);
    put(job, LSTM_GATES, in_block(job, at, GATE_G), of_cell * i * (1 - g * g));
    put(job, LSTM_GATES, in_block(job, at, GATE_O), of_o);
    put(job, LSTM_CELL_CARRIED, at,
        of_cell * f + of_i * peephole(job, at, PEEPHOLE_I) + of_f * peephole(job, at, PEEPHOLE_F));
}

/* The GRU, with a = W x + b and u = U h', where h' is the output of the step before:
 *
 *   r = sigmoid(a_r + u_r)     z = sigmoid(a_z + u_z)     n = tanh(a_n + r (u_n + c))
 *   h = n + z (h' - n)
 *
 * The input's sums come without b, and leave as r, z and n. The inner bias c is added to u_n. */

INLINE vector input_sum(const sweep *job, spot in_gate) {
    return get(job, GRU_INPUT_SUMS, in_gate) + get(job, GRU_BIASES, in_gate);
}

FORMULA(gru) {
    const spot in_z = in_block(job, at, GRU_Z);
    const spot in_n = in_block(job, at, GRU_N);
    const vector r = gate(input_sum(job, at) + get(job, GRU_RECURRENT_SUMS, at));
    const vector z = gate(input_sum(job, in_z) + get(job, GRU_RECURRENT_SUMS, in_z));
    const vector inner = get(job, GRU_RECURRENT_SUMS, in_n) + get(job, GRU_INNER_BIASES, at);
    const vector n = squash(input_sum(job, in_n) + r * inner);
    put(job, GRU_INPUT_SUMS, at, r);
    put(job, GRU_INPUT_SUMS, in_z, z);
    put(job, GRU_INPUT_SUMS, in_n, n);
    put(job, GRU_RECURRENT_SUMS, in_n, inner);
    put(job, GRU_OUTPUT, at, n + z * (get_optional(job, GRU_OUTPUT_BEFORE, at) - n));
}

/* Replaces both kinds of sum by their gradients. What the next step sends back is clipped as in the
 * LSTM, and then replaced by the part of the gradient of h' that does not pass through U. */
FORMULA(gru_gradient) {
    const spot in_z = in_block(job, at, GRU_Z);
    const spot in_n = in_block(job, at, GRU_N);
    const vector r = get(job, GRU_INPUT_SUMS, at);
    const vector z = get(job, GRU_INPUT_SUMS, in_z);
    const vector n = get(job, GRU_INPUT_SUMS, in_n);

    const vector of_output = get(job, GRU_OUTPUT, at) +
                             clamp(get(job, GRU_CARRIED, at), -constant(job, 0), constant(job, 0));
    const vector of_n = of_output * (1 - z) * (1 - n * n);
    const vector of_z = of_output * (get_optional(job, GRU_OUTPUT_BEFORE, at) - n) * z * (1 - z);
    const vector of_r = of_n * get(job, GRU_RECURRENT_SUMS, in_n) * r * (1 - r);
    put(job, GRU_INPUT_SUMS, at, of_r);
    put(job, GRU_INPUT_SUMS, in_z, of_z);
    put(job, GRU_INPUT_SUMS, in_n, of_n);
    put(job, GRU_RECURRENT_SUMS, at, of_r);
    put(job, GRU_RECURRENT_SUMS, in_z, of_z);
    put(job, GRU_RECURRENT_SUMS, in_n, of_n * r);
    put(job, GRU_CARRIED, at, of_output * z);
}
