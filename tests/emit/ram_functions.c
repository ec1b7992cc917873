// Code in a named section may run while flash is erased, so for size it gains no calls that speed would not have.
// RUN: %frontend-m0 -Oz %s -o %t.bc && thimble -Oz --verify -S %t.bc -o - | FileCheck %s
// RUN: thimble -Oz %t.bc -o %t.o && %run-m0 %t.o
// RUN: %frontend-m4 -Os %s -o %t.bc && thimble -Os --verify -S %t.bc -o - | FileCheck %s
// RUN: thimble -Os %t.bc -o %t.o && %run-m4 %t.o
// CHECK-NOT: {{mem|__aeabi}}
// CHECK: .section .text.ram
// CHECK-NOT: {{mem|__aeabi}}
#define IN_RAM __attribute__((section(".text.ram"), noinline))

typedef struct {
    int words[6];
} Record;

IN_RAM void clear(char *bytes, int count) {
    for (int index = 0; index < count; index++) bytes[index] = 0;
}

IN_RAM void copy(Record *to, const Record *from) {
    *to = *from;
}

IN_RAM unsigned tenth(unsigned number) {
    return number / 10;
}

IN_RAM long long shifted(long long number, int amount) {
    return (number << amount) ^ (number >> amount);
}

Record first = {{1, 2, 3, 4, 5, 6}}, second;

int main(void) {
    copy(&second, &first);
    clear((char *)&second, 8);
    return second.words[1] || second.words[5] != 6 || tenth(4000000009) != 400000000 ||
           shifted(0x500000003, 33) != 0x600000002 || shifted(0x500000003, 1) != 0x880000007;
}
