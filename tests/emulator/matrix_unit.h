// The emulator's matrix units and asynchronous copies: part of vendor.h.
#ifndef PLSSVM_TESTS_EMULATOR_MATRIX_UNIT_H
#define PLSSVM_TESTS_EMULATOR_MATRIX_UNIT_H

struct matrix_unit {
    static constexpr bool BUILT = true;

    static bool present();
    static float round_to_half(float value);
    static unsigned pack_halves(float first, float second);
    static void load(unsigned (&words)[4], const void *packet);
    static void multiply(float (&c)[4], const unsigned (&a)[4], const unsigned (&b)[2]);
    static void multiply(double (&c)[4], const double (&a)[2], double b);

    // The target is spoiled at once, and gets its bytes as late as the wait allows.
    static void start_copy(void *to, const void *from, bool inside);
    static void end_copy_group();
    static void finish_copies(int groups_left);

    template <int LAST>
    static void await_copy_groups() {
        finish_copies(LAST);
    }
};

#endif
