// RUN: %frontend-m4 -O2 %s -o %t.bc
// RUN: thimble --verify --emit-llvm %t.bc -o - | FileCheck %s
// RUN: thimble --verify %t.bc -o %t.o && %run-m4 %t.o
#include <stdint.h>

#define KEPT __attribute__((noinline))

// CHECK-LABEL: define {{.*}} @fill(
// CHECK: llvm.memset
// CHECK-NOT: store
KEPT void fill(int *to, int count) {
    for (int index = 0; index < count; index++) to[index] = -1;
}

// CHECK-LABEL: define {{.*}} @copy_down(
// CHECK: llvm.memcpy
// CHECK-NOT: store
KEPT void copy_down(short *restrict to, const short *restrict from, unsigned count) {
    while (count--) to[count] = from[count];
}

// CHECK-LABEL: define {{.*}} @smear(
// CHECK-NOT: llvm.memcpy
// CHECK: store
KEPT void smear(char *to, const char *from, int count) {
    for (int index = 0; index < count; index++) to[index] = from[index];
}

// CHECK-LABEL: define {{.*}} @bit_length(
// CHECK: llvm.ctlz
KEPT int bit_length(unsigned bits) {
    int length = 0;
    for (; bits; bits >>= 1) length++;
    return length;
}

// CHECK-LABEL: define {{.*}} @triangle(
// CHECK: mul
// CHECK-NOT: br i1
// CHECK: ret
KEPT unsigned triangle(unsigned count) {
    unsigned sum = 0;
    for (unsigned index = 0; index < count; index++) sum += index;
    return sum;
}

// CHECK-LABEL: define {{.*}} @reflected_crc(
// CHECK: @polynomial.table
KEPT uint32_t reflected_crc(uint32_t crc, uint8_t byte) {
    crc ^= byte;
    for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (0xedb88320 & -(crc & 1));
    return crc;
}

// CHECK-LABEL: define {{.*}} @normal_crc(
// CHECK: @polynomial.table
KEPT uint16_t normal_crc(uint16_t crc, uint8_t byte) {
    for (int bit = 0; bit < 8; bit++, byte <<= 1) crc = (crc >> 8 ^ byte) & 0x80 ? crc << 1 ^ 0x1021 : crc << 1;
    return crc;
}

// The length is not summed a second time.
// CHECK-LABEL: define {{.*}} @clear_by_sum(
// CHECK-COUNT-11: = add
// CHECK-NOT: = add
// CHECK: @llvm.memset
KEPT void clear_by_sum(char *bytes, const unsigned *part, unsigned *total) {
    unsigned length = part[0] + part[1] + part[2] + part[3] + part[4] + part[5] + part[6] + part[7] + part[8] +
                      part[9] + part[10] + part[11];
    *total = length;
    for (unsigned index = 0; index < length; index++) bytes[index] = 0;
}

// CHECK-LABEL: define {{.*}} @main(
int main(void) {
    uint32_t wide = 0xffffffff;
    uint16_t narrow = 0xffff;
    for (const char *text = "123456789"; *text; text++) {
        wide = reflected_crc(wide, *text);
        narrow = normal_crc(narrow, *text);
    }
    int words[4] = {0};
    short halves[3] = {0}, source[3] = {1, 2, 3};
    char bytes[5] = "abcd";
    fill(words, 3);
    copy_down(halves, source, 2);
    smear(bytes + 1, bytes, 3);
    return ~wide != 0xcbf43926 || narrow != 0x29b1 || words[2] != -1 || words[3] || halves[1] != 2 || halves[2] ||
           bytes[3] != 'a' || bit_length(0) != 0 || bit_length(5) != 3 || triangle(100000) != 704982704;
}
