// Compresses text and pixels at three levels, and expands them again.
#include "workload.h"

#include <zlib.h>

enum { SIZE = 48 * 1024 };
static unsigned char original[SIZE], packed[SIZE + 1024], unpacked[SIZE];

int main(void) {
    fill_text((char *)original, 32 * 1024);
    fill_image(original + 32 * 1024, 128, 128, 1);
    for (int level = 1; level <= 7; level += 3) {
        uLongf packed_size = sizeof packed;
        CHECK(compress2(packed, &packed_size, original, SIZE, level) == Z_OK);
        for (int round = 0; round < 3; round++) {
            uLongf size = sizeof unpacked;
            CHECK(uncompress(unpacked, &size, packed, packed_size) == Z_OK && size == SIZE);
            record(crc32(0, unpacked, SIZE));
        }
        CHECK(memcmp(original, unpacked, SIZE) == 0);
        record(adler32(1, packed, packed_size));
    }
    return report();
}
