// Small loops of signal and image processing, for the vectorizers. Each reads two arrays and writes a third. `n` is a
// count of items; an item may take up to 16 elements, and a kernel may read 64 elements beyond its last.
#pragma once

#include <stdint.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef int8_t i8;
typedef int16_t i16;
typedef int32_t i32;
typedef int64_t i64;

typedef void Kernel(void *out, const void *a, const void *b, int n);

// Each ends with null. The floats are small whole numbers, so the order of additions changes no result.
extern Kernel *const integer_kernels[], *const pixel_kernels[], *const signal_kernels[], *const float_kernels[];

#define KERNEL(name, Out, In) void name(Out *restrict out, const In *restrict a, const In *restrict b, int n)
#define ROUTINE(name, Out, In) void name(Out *out, const In *a, const In *b, int n)
#define EACH(i) for (int i = 0; i < n; i++)
#define ENTRY(name) (Kernel *)name
