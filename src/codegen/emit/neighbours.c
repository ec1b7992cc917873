// Groups small variables in the module's order, which tends to be the order of first use. In a group the narrowest come
// first, because short instructions reach 32 units of the size that they access. Linear.
#include "codegen/emit/neighbours.h"

#include "codegen/emit/constants.h"
#include "ir/constant.h"

enum { LARGEST_MEMBER = 32, REACH = 32 };

typedef struct {
    const Symbol *members[REACH * GROUP_ALIGNMENT];
    uint32_t count;
    uint64_t sizes[GROUP_ALIGNMENT + 1]; // in all, by alignment
} Group;

// The linker must neither replace the variable nor place it on its own. It may copy one that a shared library exports
// into the program, whatever a module that was not made for a library says.
static bool may_join(const Module *module, const TargetOptions *options, const Symbol *symbol) {
    if (symbol->kind != SYMBOL_VARIABLE || !symbol_is_exact(symbol) || symbol->is_constant || symbol->is_used)
        return false;
    if (options->relocation_model == RELOCATION_PIC && !symbol_is_local(symbol) &&
        symbol->visibility == VISIBILITY_DEFAULT)
        return false;
    if (symbol->section.length || symbol->comdat || symbol->thread_local_model) return false;
    uint64_t size = type_size(module, symbol->value_type);
    return size && size <= LARGEST_MEMBER && symbol_alignment(module, symbol) <= GROUP_ALIGNMENT;
}

static bool is_within_reach(const Group *group) {
    uint64_t end = 0;
    for (uint64_t alignment = 1; alignment <= GROUP_ALIGNMENT; alignment *= 2) {
        end = align_up(end, alignment) + group->sizes[alignment];
        if (end > REACH * alignment) return false;
    }
    return true;
}

static void close_group(const Module *module, Group *group, Neighbour *neighbours) {
    const Symbol *leader = NULL;
    uint64_t end = 0;
    for (uint64_t alignment = 1; group->count > 1 && alignment <= GROUP_ALIGNMENT; alignment *= 2) {
        for (const Symbol **member = group->members; member < group->members + group->count; member++) {
            if (symbol_alignment(module, *member) != alignment) continue;
            if (!leader) leader = *member;
            end = align_up(end, alignment);
            neighbours[(*member)->index] = (Neighbour){leader, (uint32_t)end};
            end += type_size(module, (*member)->value_type);
        }
    }
    *group = (Group){0};
}

Neighbours find_neighbours(const Module *module, const TargetOptions *options, Arena *arena) {
    if (options->data_sections) return (Neighbours){0};
    Neighbours neighbours = {NEW_ARRAY(arena, Neighbour, module->symbols.count), module->symbols.count};
    Group groups[2] = {0}; // of variables with contents, and of those that are all zeros
    FOR_EACH_SYMBOL(symbol, module) {
        if (!may_join(module, options, symbol)) continue;
        Group *group = &groups[constant_contents(symbol->initializer.pool, symbol->initializer.value) == CONTENTS_ZERO];
        uint64_t alignment = symbol_alignment(module, symbol);
        uint64_t size = align_up(type_size(module, symbol->value_type), alignment);
        group->sizes[alignment] += size;
        if (!is_within_reach(group)) {
            close_group(module, group, neighbours.items);
            group->sizes[alignment] = size;
        }
        group->members[group->count++] = symbol;
    }
    for (size_t index = 0; index < COUNT_OF(groups); index++) close_group(module, &groups[index], neighbours.items);
    return neighbours;
}

static bool names_follower(const Function *function, const Neighbours *neighbours) {
    for (Value value = {1}; value.index < function->value_count; value.index++)
        if (opcode_of(function, value) == OP_GLOBAL && neighbour_of(neighbours, global_symbol(function, value)).offset)
            return true;
    return false;
}

void address_by_leaders(Function *function, const Neighbours *neighbours) {
    if (!neighbours->count || !names_follower(function, neighbours)) return;
    for (Value value = {1}; value.index < function->value_count; value.index++) {
        if (opcode_of(function, value) != OP_LOAD && opcode_of(function, value) != OP_STORE) continue;
        Value address = operand(function, value, 0);
        if (opcode_of(function, address) != OP_GLOBAL) continue;
        Neighbour neighbour = neighbour_of(neighbours, global_symbol(function, address));
        int32_t offset = (int32_t)((uint32_t)global_offset(function, address) + neighbour.offset);
        if (neighbour.offset) set_operand(function, value, 0, global_constant(function, neighbour.leader, offset));
    }
}
