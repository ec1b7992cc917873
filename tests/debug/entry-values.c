// A parameter whose register has been reused is found from its caller, also across a tail call, which shows as a frame.
// DEFINE: %{check} = thimble %t.bc -o %t.o && llvm-dwarfdump --verify %t.o && \
// DEFINE:   arm-linux-gnueabihf-gcc -static %t.o -o %t && %gdb %t 'set print entry-values no' 'break observe' \
// DEFINE:   continue backtrace | FileCheck %s
// RUN: %frontend-a9t -O2 -gdwarf-5 %s -o %t.bc && %{check}
// RUN: %frontend-a9 -Oz -gdwarf-4 %s -o %t.bc && %{check}
// CHECK: #1 {{.*}} in forget (constant=77, kept=1001, passed=5, real=2.5, stacked=9)
// CHECK-NEXT: #2 {{.*}} in pass_on (kept=1001, passed=5, real=2.5)
// CHECK-NEXT: #3 {{.*}} in main

volatile int sink = 1001;
volatile float real_sink = 2.5f;

__attribute__((noinline, weak)) void observe(void) {
    sink = 0;
}

__attribute__((noinline)) int forget(int constant, int kept, int passed, float real, long long stacked) {
    sink = constant + kept + passed;
    real_sink = real;
    observe();
    return sink;
}

__attribute__((noinline)) int pass_on(int kept, int passed, float real) {
    return forget(77, kept, passed, real, 9);
}

int main(void) {
    int kept = sink;
    float real = real_sink;
    pass_on(kept, 5, real);
    return kept != real;
}
