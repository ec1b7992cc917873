// A pool in the path of control stays small enough for a short branch to reach over it.
// RUN: %frontend-m4 -Oz %s -o %t.bc && thimble -Oz --disable=outline %t.bc -o %t.o
// RUN: %run-m4 %t.o | FileCheck %s
// CHECK: this text is long enough to fill a pool soon: 000
// CHECK: this text is long enough to fill a pool soon: 777
int puts(const char *);

#define ONE(digits) puts("this text is long enough to fill a pool soon: " digits);
#define FOUR(digits) ONE(digits "0") ONE(digits "1") ONE(digits "2") ONE(digits "3")
#define SIXTEEN(digits) FOUR(digits "0") FOUR(digits "1") FOUR(digits "2") FOUR(digits "3")

// The end of the function is in reach of wide loads until they have been widened.
int main(void) {
    SIXTEEN("0") SIXTEEN("1") SIXTEEN("2") SIXTEEN("3") FOUR("40") ONE("500") ONE("777")
    return 0;
}
