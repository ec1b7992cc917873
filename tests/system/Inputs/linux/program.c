// The program of linux.test: each thread must see its own copies of the library's variables and of its own.
#include <pthread.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <stdio.h>

extern _Thread_local int general;
extern _Thread_local long long initial;
extern atomic_int finished;
extern int started;
extern int absent(void) __attribute__((weak));
const char *ask_name(void);
int scale(int value), step(int amount);

static _Thread_local int own = 5;
static _Atomic long long total;

const char *name(void) {
    return "program";
}

__attribute__((target("thumb"), noinline)) static int in_thumb(int value) {
    return value + 1;
}

__attribute__((target("arm"), noinline)) static int in_arm(int value) {
    __attribute__((musttail)) return in_thumb(value * 3);
}

static void *work(void *argument) {
    int amount = *(int *)argument, last = 0;
    for (int i = 0; i < 1000; i++) {
        last = step(amount);
        own += amount;
        total += 1LL << 31;
    }
    *(int *)argument = general + last + own + (int)(initial >> 32);
    finished++;
    return NULL;
}

int main(void) {
    pthread_t threads[3];
    int values[3] = {1, 2, 3};
    for (int i = 0; i < 3; i++) pthread_create(&threads[i], NULL, work, &values[i]);
    for (int i = 0; i < 3; i++) pthread_join(threads[i], NULL);
    printf("threads %d %d %d %d %lld\n", finished, values[0], values[1], values[2], total >> 31);
    printf("untouched %d %d %lld\n", general, own, initial);

    jmp_buf place;
    volatile int jumps = 0;
    if (setjmp(place) < 3) longjmp(place, ++jumps);
    printf("%s %d %d %d %d %d\n", ask_name(), started, scale(21), in_arm(finished), absent != NULL, jumps);
}
