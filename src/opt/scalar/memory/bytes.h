// Treats scalars and vectors as the bytes that they would be in memory.
#pragma once

#include "analysis/address.h"
#include "opt/combine/builder.h"

// Whether the functions here take a type.
bool has_byte_image(const Module *module, Type type);

// What a load of `type` would give, `offset` bytes into a stored `value` that holds all of it.
Value extract_bytes(Builder *builder, Value value, uint64_t offset, Type type);

// What a stored `whole` would be after a store of `part`, `offset` bytes into it.
Value insert_bytes(Builder *builder, Value whole, uint64_t offset, Value part);

// What a load of `type` would give from memory that is filled with the i8 `byte`.
Value repeat_byte(Builder *builder, Value byte, Type type);

// The pointer that `address` describes.
Value build_address(Builder *builder, const Address *address);
