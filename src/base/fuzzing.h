// How the build for libFuzzer differs: ASan sees each allocation, and the limits on what a few bytes of input may
// expand to are low enough to be reached in a moment.
#pragma once

#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
enum { IS_FUZZED = 1 };
#else
enum { IS_FUZZED = 0 };
#endif
