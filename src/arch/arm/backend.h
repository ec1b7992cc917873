// The back end for 32-bit ARM.
#pragma once

#include "codegen/backend.h"

extern const Backend ARM_BACKEND;
