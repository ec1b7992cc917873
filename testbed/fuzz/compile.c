// Compiles IR with all checkers on: what the verifier accepts must compile, or be refused by name. The input's size
// picks the processor, the level and the output, so that a finding repeats from its bytes alone.
#include "driver/compile.h"
#include "mutate_words.h"
#include "target.h"

static void run_trial(void *argument) {
    static const char *const PROCESSORS[][2] = {{"thumbv6m-none-eabi", "cortex-m0"},
                                                {"thumbv7em-none-eabihf", "cortex-m4"},
                                                {"armv7a-linux-gnueabihf", "cortex-a9"}};
    static const CompileOptions LEVELS[] = {{0, GOAL_NONE}, {2, GOAL_SPEED}, {2, GOAL_MINIMUM_SIZE}};
    Trial *trial = argument;
    const char *const *processor = PROCESSORS[trial->input.length % COUNT_OF(PROCESSORS)];
    CompileOptions options = LEVELS[trial->input.length / COUNT_OF(PROCESSORS) % COUNT_OF(LEVELS)];
    options.output = trial->input.length % 5 ? OUTPUT_OBJECT : OUTPUT_ASSEMBLY;
    options.triple = processor[0];
    options.target.cpu = processor[1];
    options.threads = 1;
    options.verify = true;
    compile(&(Input){"input", trial->input}, 1, &options, &(SparseBuffer){.bytes.arena = &trial->arena},
            &(Buffer){.arena = &trial->arena});
}
