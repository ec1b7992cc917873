// Evaluates the single-precision functions over their ranges, and checks some identities.
#include "workload.h"

typedef float Unary(float), Binary(float, float);
Unary sinf, cosf, tanf, atanf, tanhf, asinhf, erff, floorf, ceilf;
Unary __ieee754_acosf, __ieee754_asinf, __ieee754_atanhf, __ieee754_expf, __ieee754_sinhf, __ieee754_coshf;
Unary __ieee754_logf, __ieee754_log10f, __ieee754_sqrtf, __ieee754_j0f, __ieee754_j1f;
Binary __ieee754_powf, __ieee754_atan2f, __ieee754_fmodf, __ieee754_hypotf, __ieee754_remainderf;

static float record_float(float value) {
    record_bytes(&value, sizeof value);
    return value;
}

static int is_near(float a, float b) {
    return __builtin_fabsf(a - b) <= 1e-4f * __builtin_fabsf(b);
}

int main(void) {
    static Unary *const of_fractions[] = {__ieee754_acosf, __ieee754_asinf, __ieee754_atanhf, erff};
    static Unary *const of_positives[] = {
        tanf,          atanf,           tanhf,           asinhf,           floorf,
        ceilf,         __ieee754_sinhf, __ieee754_coshf, __ieee754_log10f, __ieee754_sqrtf,
        __ieee754_j0f, __ieee754_j1f};
    static Binary *const of_pairs[] = {__ieee754_powf, __ieee754_atan2f, __ieee754_fmodf, __ieee754_hypotf,
                                       __ieee754_remainderf};
    for (int i = 0; i < 2000; i++) {
        float fraction = ((float)random_below(1999) - 999) / 1000, x = (float)(1 + random_below(20000)) / 1000;
        for (size_t f = 0; f < COUNT_OF(of_fractions); f++) record_float(of_fractions[f](fraction));
        for (size_t f = 0; f < COUNT_OF(of_positives); f++) record_float(of_positives[f](x));
        for (size_t f = 0; f < COUNT_OF(of_pairs); f++) record_float(of_pairs[f](x, fraction + 1.5f));
        float angle = i % 16 ? x : x * 1000, sine = record_float(sinf(angle)), cosine = record_float(cosf(angle));
        CHECK(is_near(sine * sine + cosine * cosine, 1));
        CHECK(is_near(record_float(__ieee754_expf(__ieee754_logf(x))), x));
    }
    return report();
}
