// Copies, compares and searches strings of many lengths and alignments.
#define _GNU_SOURCE
#include "workload.h"

size_t strlcpy(char *destination, const char *source, size_t size);

static char text[1024], copy[1024];

static void record_place(const void *found) {
    record(found ? (const char *)found - copy : -1);
}

static void copy_and_compare(const char *source, char *string, size_t length) {
    memset(string, 'x', length + 8);
    memcpy(string, source, length);
    string[length] = 0;
    CHECK(strlen(string) == length && strnlen(source, length) == length);
    CHECK(memcmp(string, source, length) == 0 && strncmp(string, source, length) == 0 && strcmp(string, source) < 0);
    CHECK(strcpy(copy + 512, string) == copy + 512 && strcmp(copy + 512, string) == 0);
    memmove(copy + 516, copy + 512, length + 1);
    record(strlen(strncat(strcat(copy + 516, "; "), source, 20)));
    record(strlcpy(copy + 512, string, 64));
    record(strncpy(copy + 512, string, 80)[79]);
}

static void search(char *string, size_t length) {
    record_place(memchr(string, ';', length));
    record_place(memrchr(string, 'P', length));
    record_place(strchr(string, '9'));
    record_place(strrchr(string, 'e'));
    record_place(strstr(string, "wool and"));
    record_place(strpbrk(string, ".;4"));
    record(strspn(string, "aehnt dl") + strcspn(string, "\n,"));
    for (char *rest, *word = strtok_r(string, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) record_place(word);
}

int main(void) {
    fill_text(text, sizeof text);
    for (int round = 0; round < 1500; round++) {
        size_t length = 1 + random_below(round % 4 ? 60 : 400), alignment = round % 3 ? 4 : 1;
        char *string = copy + random_below(8) * alignment;
        copy_and_compare(text + random_below(128) * alignment, string, length);
        search(string, length);
    }
    return report();
}
