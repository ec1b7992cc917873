// Hundreds of values that are live at once, throughout a loop.
// RUN: %frontend-m4 -O2 %s -o %t.bc && thimble --verify %t.bc -o %t.o && %run-m4 %t.o
// RUN: %frontend-m0 -Oz %s -o %t.bc && thimble -Oz %t.bc -o %t.o && %run-m0 %t.o

#define FOUR(action, n) action(n##0) action(n##1) action(n##2) action(n##3)
#define SIXTEEN(action, n) FOUR(action, n##0) FOUR(action, n##1) FOUR(action, n##2) FOUR(action, n##3)
#define SIXTY_FOUR(action, n) SIXTEEN(action, n##0) SIXTEEN(action, n##1) SIXTEEN(action, n##2) SIXTEEN(action, n##3)
#define GROUP(action, n) SIXTY_FOUR(action, n##0) SIXTY_FOUR(action, n##1) SIXTY_FOUR(action, n##2)
#define ALL(action) GROUP(action, 1) GROUP(action, 2) GROUP(action, 3) GROUP(action, 4)

#define LOAD(n) unsigned value##n = source++;
#define MIX(n) hash = hash * 3 + value##n;

static volatile unsigned source;
static volatile unsigned rounds = 2;

int main(void) {
    ALL(LOAD)
    unsigned hash = 0, expected = 0;
    for (unsigned round = 0; round < rounds; round++) {
        ALL(MIX)
        for (unsigned value = 0; value < source; value++) expected = expected * 3 + value;
    }
    return hash != expected;
}
