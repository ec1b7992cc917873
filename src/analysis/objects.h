// The kinds of object that alias analysis tells apart.
#pragma once

#include "analysis/alias.h"

typedef enum {
    OBJECT_LOCAL,    // an alloca, a fresh allocation, or a noalias or byval argument
    OBJECT_GLOBAL,   // a variable
    OBJECT_ARGUMENT, // anything that existed before the call
    OBJECT_FOREIGN,  // came through memory, an integer or a call, so it is anything but a private object
    OBJECT_UNKNOWN,
} ObjectKind;

// `object` is a result of underlying_object.
ObjectKind object_kind(const Function *function, Value object);
