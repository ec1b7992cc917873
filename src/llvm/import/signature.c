// Makes types and signatures from input, and refuses those that LLVM's rules or Thimble's limits forbid.
#include "llvm/import/importer.h"

enum { LARGEST_CONVENTION = 1023 };

Type import_integer_type(uint64_t width) {
    if (!width || width > MAXIMUM_INTEGER_WIDTH)
        fail_input("an integer type must have from 1 to %d bits, not %llu", MAXIMUM_INTEGER_WIDTH,
                   (unsigned long long)width);
    return integer_type((unsigned)width);
}

Type import_pointer_type(uint64_t address_space) {
    if (address_space > MAXIMUM_ADDRESS_SPACE)
        fail_input("an address space is above the limit of %d", MAXIMUM_ADDRESS_SPACE);
    return SCALAR_TYPE(KIND_POINTER, address_space);
}

Type import_vector_type(Type lane, uint64_t lanes, bool is_scalable) {
    if (!type_is_integer(lane) && !type_is_float(lane) && !type_is_pointer(lane))
        fail_input("the lanes of a vector must be integers, floats or pointers");
    if (!lanes || lanes > MAXIMUM_LANES) fail_input("a vector must have from 1 to %d lanes", MAXIMUM_LANES);
    return (Type){vector_type(lane, (unsigned)lanes).index | (uint32_t)is_scalable << TYPE_SCALABLE_SHIFT};
}

static void check_member(Type type) {
    if (type_is_void(type) || (type_kind(type) >= KIND_TOKEN && type_kind(type) <= KIND_LABEL))
        fail_input("an array or struct cannot hold void, a token, metadata or a label");
}

Type import_array_type(Module *module, Type element, uint64_t count) {
    check_member(element);
    if (type_is_scalable(element)) fail_input("arrays of scalable vectors are not supported");
    return array_type(module, element, count);
}

Type import_struct_type(Module *module, const Type *fields, uint32_t count, bool is_packed) {
    for (uint32_t index = 0; index < count; index++) check_member(fields[index]);
    return struct_type(module, fields, count, is_packed);
}

// Passes trust attributes, so hints that do not suit the type are dropped, and such demands on the ABI are errors.
static Parameter typed_parameter(const Module *module, Parameter parameter, Type type) {
    const uint32_t pointer_demands = PARAMETER_BYVAL | PARAMETER_SRET | PARAMETER_ELEMENTTYPE;
    const uint32_t pointer_hints = PARAMETER_NONNULL | PARAMETER_NOALIAS | PARAMETER_NOCAPTURE | PARAMETER_NO_READ |
                                   PARAMETER_NO_WRITE | PARAMETER_WRITABLE | PARAMETER_DEAD_ON_UNWIND |
                                   PARAMETER_DEAD_ON_RETURN;
    parameter.type = type;
    if ((parameter.flags & pointer_demands) && (!type_is_pointer(type) || type_is_void(parameter.pointee)))
        fail_input("byval, sret and elementtype need a pointer and the type that it points to");
    if (!type_has_pointers(type)) {
        parameter.flags &= ~pointer_hints;
        parameter.alignment = parameter.dereferenceable = 0;
    }
    if (!type_has_integers(type)) parameter.flags &= ~(uint32_t)(PARAMETER_ZEROEXT | PARAMETER_SIGNEXT);
    if (parameter.range.index) {
        const RangeFact *range = interned_data(module, parameter.range);
        if (!type_has_integers(type) || type_width(type) > 64 ||
            ((range->lower | range->upper) & ~low_mask(type_width(type))))
            parameter.range = (Interned){0};
    }
    return parameter;
}

Interned import_signature(Importer *importer, uint64_t convention, const FunctionType *type,
                          const AttributeList *attributes, const Value *arguments, uint32_t count) {
    if (convention > LARGEST_CONVENTION) fail_input("a calling convention's number is above %d", LARGEST_CONVENTION);
    if (count < type->count || (count > type->count && !type->is_variadic))
        fail_input("a call has %u arguments where its type has %u", count, type->count);
    if (type_kind(type->result) == KIND_LABEL || type_kind(type->result) == KIND_METADATA)
        fail_input("a function cannot return a label or metadata");
    if (attributes->result.flags & (PARAMETER_BYVAL | PARAMETER_SRET | PARAMETER_NEST))
        fail_input("byval, sret and nest apply only to parameters");
    Module *module = importer->module;
    ArenaMark mark = arena_mark(importer->scratch);
    Signature *signature = arena_allocate(importer->scratch, signature_size(count));
    *signature = (Signature){attributes->function,
                             (uint16_t)convention,
                             type->is_variadic,
                             type->count,
                             count,
                             typed_parameter(module, attributes->result, type->result)};
    for (uint32_t position = 0; position < count; position++) {
        Type given =
            position < type->count ? type->parameters[position] : type_of(importer->function, arguments[position]);
        if (type_is_void(given) || type_kind(given) == KIND_LABEL) fail_input("a parameter cannot be void or a label");
        Parameter parameter = position < attributes->count ? attributes->parameters[position] : (Parameter){0};
        if (!SAME(given, type->result)) parameter.flags &= ~(uint32_t)PARAMETER_RETURNED;
        signature->parameters[position] = typed_parameter(module, parameter, given);
    }
    Interned interned = intern_signature(module, signature);
    arena_release(importer->scratch, mark);
    return interned;
}
