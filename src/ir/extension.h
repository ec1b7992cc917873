// How a narrow integer fills a word.
#pragma once

// What the detail of an OP_PART of a narrow integer says about the bits above it.
typedef enum { EXTENSION_NONE, EXTENSION_ZERO, EXTENSION_SIGN } Extension;
