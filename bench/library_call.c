// Compiles a file through the library, as a program that embeds Thimble would, and discards the object.
#include <stdio.h>
#include <stdlib.h>
#include <thimble.h>

int main(int argument_count, char **arguments) {
    FILE *file = argument_count == 2 ? fopen(arguments[1], "rb") : NULL;
    if (!file || fseek(file, 0, SEEK_END) != 0) return 2;
    size_t size = (size_t)ftell(file);
    rewind(file);
    char *bytes = malloc(size);
    ThimbleOutput output = {0};
    bool has_compiled =
        bytes && fread(bytes, 1, size, file) == size &&
        thimble_compile(&(ThimbleInput){arguments[1], bytes, size}, 1, NULL, &output) == THIMBLE_SUCCESS;
    free(output.bytes);
    free(bytes);
    return !has_compiled;
}
