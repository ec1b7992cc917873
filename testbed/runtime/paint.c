// Prints how many bytes of stack `work` wrote to.
#include <stdio.h>
#include <stdlib.h>

enum { WORDS = 100000, PAINT = 0x5A17C0DE };

int work(void);

// A link can put these in place of the library's output and exits, whose own depth would hide that of `work`.
void ignore(void) {}

void quit(void) {
    _Exit(1);
}

int main(void) {
    volatile int *top;
    __asm__ volatile("mov %0, sp" : "=r"(top));
    for (int i = 1; i <= WORDS; i++) top[-i] = PAINT;
    work();
    int used = WORDS;
    while (top[-used] == PAINT) used--;
    iprintf("%d\n", used * 4);
    fflush(stdout);
    _Exit(0);
}
