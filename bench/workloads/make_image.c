// Runs on the host: `make_image FORMAT FILE` writes an input for the stb_image workload.
#include "workload.h"

#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image_write.h>

enum { SIDE = 128 };

int main(int argument_count, char **arguments) {
    static unsigned char pixels[SIDE * SIDE * 3];
    CHECK(argument_count == 3);
    const char *format = arguments[1], *path = arguments[2];
    fill_image(pixels, SIDE, SIDE, 3);
    if (strcmp(format, "png") == 0) return !stbi_write_png(path, SIDE, SIDE, 3, pixels, 0);
    if (strcmp(format, "jpg") == 0) return !stbi_write_jpg(path, SIDE, SIDE, 3, pixels, 85);
    if (strcmp(format, "tga") == 0) return !stbi_write_tga(path, SIDE, SIDE, 3, pixels);
    return !stbi_write_bmp(path, SIDE, SIDE, 3, pixels);
}
