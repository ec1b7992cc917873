// Variables keep their values through loop rotation, hoisting, narrowing and the erasure of what computed them.
// RUN: %frontend-a9t -O2 -g %s -o %t.bc && thimble %t.bc -o %t.o && arm-linux-gnueabihf-gcc -static %t.o -o %t
// RUN: %gdb %t 'break observe' continue continue continue up 'print item' 'print unused' \
// RUN:   'print/d small' 'print *second' 'print factor' | FileCheck %s
// CHECK: $1 = 19
// CHECK-NEXT: $2 = -62
// CHECK-NEXT: $3 = 32
// CHECK-NEXT: $4 = 11
// CHECK-NEXT: $5 = 36

volatile int sink;
int table[] = {7, 11};

__attribute__((noinline)) int observe(int value) {
    sink = value;
    return value * 2 + 1 + sink - value;
}

__attribute__((noinline)) int walk(int *numbers, int item, int scale) {
    unsigned char small = 17;
    int *second = numbers + 1;
    while (item < 1000) {
        int factor = scale * scale;
        int unused = (item << 1) - 100;
        small += observe(item) - item;
        sink = item + factor + *numbers;
        item = item * 2 + 1;
        sink = small;
    }
    return small;
}

int main(int count, char **arguments) {
    return walk(table, count + 3, count + 5) == 0;
}
