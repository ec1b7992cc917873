// Takes MD5 and SHA-1 digests of short and long messages.
#include "workload.h"

#include <md5.h>
#include <sha1.h>

int main(void) {
    static char text[8192] __attribute__((aligned(4)));
    uint32_t result[5];
    fill_text(text, sizeof text);
    CHECK(memcmp(md5_buffer("abc", 3, result), "\x90\x01\x50\x98", 4) == 0);
    CHECK(memcmp(sha1_buffer("abc", 3, result), "\xa9\x99\x3e\x36", 4) == 0);
    for (int round = 0; round < 320; round++) {
        size_t size = random_below(round % 4 ? 200 : sizeof text);
        record_bytes(md5_buffer(text, size, result), 16);
        record_bytes(sha1_buffer(text, size, result), 20);
    }
    return report();
}
