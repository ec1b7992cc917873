// Assembles text.
#include "driver/assemble.h"
#include "mutate_words.h"
#include "target.h"

static void run_trial(void *argument) {
    Trial *trial = argument;
    AssemblyOptions options = {.triple = "armv7a-none-eabihf", .target = {.cpu = "cortex-a15", .fpu = "neon-vfpv4"}};
    assemble(&trial->arena, (Input){"input", trial->input}, &options);
}
