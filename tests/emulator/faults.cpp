// Ways to make an emulated card wrong. The environment is read at every launch.
//
// EMULATOR_FAULT is one of these:
//   driver           the runtime says that the driver is too old
//   no-driver        the same error, but with no driver at all
//   broken-driver    counting the devices gives another error
//   no-code          counting the devices aborts, as in HIP 5 where a GPU has no code
//   launch           a launch returns an error
//   idle             a launch succeeds, and runs no kernel
//   float-exponent   the argument of exp2 in float is 1.3 times what it should be
//   double-exponent  the same in double
//   half-layout, coarse-halves, double-layout   the matrix cores are wrong: see matrix_core.cpp
//
// These limit it:
//   EMULATOR_FAULT_CARD=K       only card K has the fault
//   EMULATOR_FAULT_FROM=B       in each launch, only blocks B and above are idle or wrong in exp2
//   EMULATOR_FAULT_AFTER=N      the first N launches since the card was opened are sound
//   EMULATOR_FAULT_AFTER=start  the launches of the card's start-up check are sound
//   EMULATOR_FAULT_UNTIL=N      all but the first N launches since the card was opened are sound
// The last three apply to launch, idle and the exponents.
#include "emulator.h"

#include <atomic>
#include <cstdint>
#include <cstdlib>

namespace {

constexpr double WRONG_FACTOR = 1.3;

std::atomic<uint64_t> launches_since_opening[MOST_DEVICES];

// The library opens a card, and checks it, on a thread that does nothing else.
thread_local bool opens_a_card = false;

bool is_spared(uint64_t earlier_launches) {
    const char *until = getenv("EMULATOR_FAULT_UNTIL");
    if (until && earlier_launches >= strtoull(until, nullptr, 10))
        return true;
    const char *after = getenv("EMULATOR_FAULT_AFTER");
    if (!after)
        return false;
    if (strcmp(after, "start") == 0)
        return opens_a_card;
    return earlier_launches < strtoull(after, nullptr, 10);
}

} // namespace

bool emulated_fault(const char *name) {
    const char *fault = getenv("EMULATOR_FAULT");
    return fault && strcmp(fault, name) == 0 && card_is_chosen_by("EMULATOR_ONLY") &&
           card_is_chosen_by("EMULATOR_FAULT_CARD");
}

void note_opening() {
    opens_a_card = true;
    launches_since_opening[current_device()] = 0;
}

launch_fault next_launch_fault() {
    launch_fault fault{};
    if (is_spared(launches_since_opening[current_device()]++))
        return fault;
    if (const char *from = getenv("EMULATOR_FAULT_FROM"))
        fault.first_block = static_cast<unsigned>(strtoul(from, nullptr, 10));
    fault.refused = emulated_fault("launch");
    fault.idle = emulated_fault("idle");
    if (emulated_fault("float-exponent"))
        fault.exponents.in_float = static_cast<float>(WRONG_FACTOR);
    if (emulated_fault("double-exponent"))
        fault.exponents.in_double = WRONG_FACTOR;
    return fault;
}
