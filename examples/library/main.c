// Compiles a function from memory, and prints its assembly.
//   cc main.c $(pkg-config --cflags --libs thimble)
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <thimble.h>

static const char source[] = "define i32 @times_nine(i32 %x) {\n"
                             "  %product = mul i32 %x, 9\n"
                             "  ret i32 %product\n"
                             "}\n";

static void print_message(void *stream, ThimbleSeverity severity, const char *message) {
    (void)severity;
    fprintf(stream, "%s\n", message);
}

int main(void) {
    ThimbleInput input = {"example.ll", source, strlen(source)};
    ThimbleOptions options = {
        .output = THIMBLE_ASSEMBLY, .triple = "thumbv7m-none-eabi", .diagnose = print_message, .context = stderr};
    ThimbleOutput output;
    if (thimble_compile(&input, 1, &options, &output) != THIMBLE_SUCCESS) return 1;
    fputs(output.bytes, stdout);
    free(output.bytes);
    return 0;
}
