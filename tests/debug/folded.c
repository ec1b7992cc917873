// A function that is folded into a jump to an equal one keeps its name and its line.
// RUN: %frontend-m4 -Oz -g %s -o %t.bc && thimble %t.bc -o %t.o && llvm-dwarfdump --verify %t.o
// RUN: llvm-dwarfdump --name=copy %t.o | FileCheck %s --check-prefix=DWARF
// RUN: thimble -S %t.bc -o - | FileCheck %s
// RUN: %frontend-m4 -Oz %s -o %t.plain.bc && thimble %t.plain.bc -o %t.plain.o && %same-code %t.o %t.plain.o

int original(int left, int right) {
    return left * right + left / right;
}

// DWARF: DW_AT_low_pc
// CHECK: copy:
// CHECK: .loc {{[0-9]+}} [[@LINE+3]]
// CHECK-NOT: sdiv
// CHECK: .size copy
int copy(int left, int right) {
    return left * right + left / right;
}
