// A quad that is spilled at the base of the frame takes one access, which is aligned if the frame is.
// RUN: %frontend-a9 -O2 %s -o %t.bc
// RUN: thimble --verify -S %t.bc -o - | FileCheck %s
// RUN: thimble --verify -c %t.bc -o %t.o && %run-a9 --interrupts 1 %t.o
typedef int Words __attribute__((vector_size(16)));

#define CLOBBER_ALL()                                                                                                  \
    __asm__ volatile("vmov.i32 q0, #0" ::: "q0", "q1", "q2", "q3", "q4", "q5", "q6", "q7", "q8", "q9", "q10", "q11",   \
                     "q12", "q13", "q14", "q15")

// CHECK-LABEL: plain:
// CHECK: vst1.32 {{.*}}, [sp]
__attribute__((noinline)) Words plain(Words a, Words b) {
    Words sum = a + b;
    __asm__ volatile("" : "+w"(sum));
    CLOBBER_ALL();
    return sum;
}

// CHECK-LABEL: realigned:
// CHECK: vst1.32 {{.*}}, [sp:128]
// CHECK: vld1.32 {{.*}}, [sp:128]
__attribute__((noinline)) Words realigned(Words a) {
    _Alignas(16) char room[16];
    __asm__ volatile("" : "+w"(a) : "r"(room));
    CLOBBER_ALL();
    return a;
}

int main(void) {
    static volatile Words one = {1, 2, 3, 4};
    return realigned(plain(one, one))[3] != 8;
}
