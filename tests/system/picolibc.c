// A firmware on picolibc, compiled and linked by `thimble cc` alone. Its errno is thread-local, even on a Cortex-M0.
// DEFINE: %{flags} = -Os --specs=picolibc.specs --oslib=semihost -ffunction-sections %s -o %t.elf \
// DEFINE:     -Wl,--fatal-warnings,--defsym=__flash=0,--defsym=__ram=0x20000000,--defsym=__ram_size=0x4000
// RUN: %cc-m0 %{flags} && %board-m0 %t.elf | FileCheck %s
// RUN: %cc-m4 %{flags} && %board-m4 %t.elf | FileCheck %s
// RUN: %cc-m4 -flto %{flags} && %board-m4 %t.elf | FileCheck %s
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

static _Thread_local int calls = 40;

int main(void) {
    errno = 0;
    long value = strtol("99999999999", NULL, 10);
    // CHECK: 2147483647 1 41 0.75
    printf("%ld %d %d %.2f\n", value, errno == ERANGE, ++calls, atof("1.5") / 2);
    exit(0);
}
