// Takes addresses apart, in a bounded number of steps, and tells what their roots guarantee.
#include "analysis/address.h"

#include "ir/effects.h"

enum { MOST_STEPS = 12 };

static void add_scaled(Address *address, int64_t amount, int64_t scale) {
    address->offset = (int64_t)((uint64_t)address->offset + (uint64_t)amount * (uint64_t)scale);
}

// Moves constant terms and factors out of the index. Index and address wrap at the same width, so this is exact.
static void peel_index(const Function *function, Address *address) {
    for (unsigned step = 0; address->index.index && step < MOST_STEPS; step++) {
        Value index = address->index;
        Opcode opcode = opcode_of(function, index);
        if (opcode == OP_CONSTANT) {
            add_scaled(address, constant_signed(function, index), address->scale);
            *address = (Address){address->root, .offset = address->offset};
            return;
        }
        bool is_sum = opcode == OP_ADD || (opcode == OP_OR && (instruction_of(function, index)->flags & FLAG_DISJOINT));
        if (!is_sum && opcode != OP_SHL && opcode != OP_MUL) return;
        if (!is_integer_constant(function, operand(function, index, 1))) return;
        int64_t amount = constant_signed(function, operand(function, index, 1));
        if (is_sum) {
            add_scaled(address, amount, address->scale);
        } else {
            uint64_t factor = opcode == OP_SHL ? UINT64_C(1) << (amount & 63) : (uint64_t)amount;
            address->scale = (int64_t)((uint64_t)address->scale * factor);
        }
        address->index = operand(function, index, 0);
    }
}

void refine_address(Function *function, Address *address) {
    for (unsigned step = 0; opcode_of(function, address->root) == OP_PTRADD && step < MOST_STEPS; step++) {
        Value amount = operand(function, address->root, 1);
        if (is_integer_constant(function, amount)) {
            const Instruction *constant = instruction_of(function, amount);
            add_scaled(address, sign_extend(constant_bits(function, amount), type_width(constant->type)), 1);
        } else if (address->index.index) {
            break;
        } else {
            address->index = amount;
            address->scale = 1;
        }
        address->root = operand(function, address->root, 0);
    }
    peel_index(function, address);
    Value root = address->root;
    if (opcode_of(function, root) == OP_GLOBAL && global_offset(function, root)) {
        add_scaled(address, global_offset(function, root), 1);
        address->root = global_constant(function, global_symbol(function, root), 0);
    } else if (is_integer_constant(function, root) && constant_bits(function, root)) {
        add_scaled(address, constant_signed(function, root), 1);
        address->root = zero_constant(function, type_of(function, root));
    }
}

Address decompose_address(Function *function, Value pointer) {
    Address address = {pointer};
    refine_address(function, &address);
    return address;
}

int64_t address_distance(const Function *function, const Address *from, const Address *to) {
    Type type = type_of(function, from->root);
    unsigned width = SAME(type, TYPE_POINTER) ? function->module->layout.pointer_bits
                                              : type_width(offset_type(function->module, type));
    return sign_extend((uint64_t)to->offset - (uint64_t)from->offset, MIN(width, 64U));
}

static uint64_t root_alignment(const Function *function, Value root) {
    switch (opcode_of(function, root)) {
    case OP_ALLOCA: return access_alignment(instruction_of(function, root));
    case OP_ARGUMENT: return MAX(parameter_of(function, root)->alignment, 1U);
    case OP_GLOBAL: {
        const Symbol *symbol = global_symbol(function, root);
        return symbol->kind == SYMBOL_VARIABLE ? symbol_alignment(function->module, symbol) : 1;
    }
    default: return 1;
    }
}

uint64_t known_alignment(const Function *function, const Address *address) {
    return alignment_at_offset(root_alignment(function, address->root), (uint64_t)(address->offset | address->scale));
}

static uint64_t dereferenceable_bytes(const Function *function, Value root) {
    if (is_static_alloca(function, root)) return constant_bits(function, operand(function, root, 0));
    if (opcode_of(function, root) == OP_ARGUMENT) {
        const Parameter *parameter = parameter_of(function, root);
        if (!(parameter->flags & (PARAMETER_BYVAL | PARAMETER_SRET))) return parameter->dereferenceable;
        return type_store_size(function->module, parameter->pointee);
    }
    if (opcode_of(function, root) != OP_GLOBAL) return 0;
    const Symbol *symbol = global_symbol(function, root);
    bool is_sized = symbol->kind == SYMBOL_VARIABLE && type_kind(symbol->value_type) != KIND_OPAQUE;
    return is_sized && symbol->linkage != LINKAGE_EXTERN_WEAK ? type_size(function->module, symbol->value_type) : 0;
}

bool is_dereferenceable(const Function *function, const Address *address, uint64_t size, uint64_t alignment) {
    if (address->index.index || address->offset < 0) return false;
    uint64_t available = dereferenceable_bytes(function, address->root);
    return size <= available && (uint64_t)address->offset <= available - size &&
           known_alignment(function, address) >= alignment;
}

bool is_speculatable_load(Function *function, Value load) {
    Instruction instruction = *instruction_of(function, load);
    if (!access_is_plain(&instruction) || type_is_scalable(instruction.type)) return false;
    Address address = decompose_address(function, operand(function, load, 0));
    return is_dereferenceable(function, &address, type_store_size(function->module, instruction.type),
                              access_alignment(&instruction));
}
