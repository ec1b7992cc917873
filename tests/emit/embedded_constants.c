// For size, a small constant that one instruction names lies in the literal pool.
// RUN: %frontend-m0 -Oz -g %s -o %t.bc && thimble -Oz --verify -S %t.bc -o - | FileCheck %s
// RUN: thimble -Oz %t.bc -o %t.o && llvm-dwarfdump --verify %t.o && %run-m0 %t.o | FileCheck %s --check-prefix=OUTPUT
// RUN: %frontend-m4 -Oz %s -o %t.bc && thimble -Oz -S %t.bc -o %t.s && FileCheck %s < %t.s
// RUN: %gcc-m4 -c %t.s -o %t.o && %run-m4 %t.o | FileCheck %s --check-prefix=OUTPUT
// RUN: thimble -Oz --disable=embed-constants -S %t.bc -o - | FileCheck %s --check-prefix=DISABLED
// RUN: not thimble --disable=legalize %t.bc -o %t.o 2>&1 | FileCheck %s --check-prefix=REFUSED
int puts(const char *);

const char *volatile listed = "in a table too";

__attribute__((section(".ramfunc"), noinline)) void from_ram(void) {
    puts("from a named section");
}

int main(void) {
    puts("once");
    puts("in a table too");
    puts(listed);
    from_ram();
    return 0;
}

// CHECK: adr{{(.n)?}} r0, [[ONCE:.L[0-9]+]]
// CHECK-NOT: adr
// CHECK: [[ONCE]]:
// CHECK-NEXT: .asciz "once"
// CHECK: .section .rodata
// CHECK-NOT: "once"

// OUTPUT: once
// OUTPUT-NEXT: in a table too
// OUTPUT-NEXT: in a table too
// OUTPUT-NEXT: from a named section

// DISABLED-NOT: adr
// REFUSED: cannot disable 'legalize'
