// Stands in for the example firmware's board, so that a program runs under qemu-arm.
#include <stdlib.h>

void board_print(const char *text) {}

void board_exit(int has_succeeded) {
    exit(!has_succeeded);
}
