// Prints how many bytes of stack `work` wrote to.
#include <stdio.h>

enum { WORDS = 4000, PAINT = 0x5A17C0DE };

int work(void);

int main(void) {
    volatile int *top;
    __asm__ volatile("mov %0, sp" : "=r"(top));
    for (int i = 1; i <= WORDS; i++) top[-i] = PAINT;
    work();
    int used = WORDS;
    while (top[-used] == PAINT) used--;
    printf("%d\n", used * 4);
}
