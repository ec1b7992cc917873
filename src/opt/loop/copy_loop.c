// Copies of a loop's body are chained in front of the original, which stays as it is and is erased if nothing enters it
// in the end. Exit edges of a copy go to the original's exit blocks.
#include "opt/loop/copy_loop.h"

#include "opt/loop/copy_records.h"

#include "ir/edges.h"
#include "ir/metadata.h"
#include "opt/edit/duplicate.h"
#include "target/target.h"

static bool has_shared_exit(const LoopShape *shape, Block block) {
    FOR_EACH(edge, &block_at(shape->function, block)->successors) {
        if (is_in_loop(shape, edge->target)) continue;
        FOR_EACH(from, &block_at(shape->function, edge->target)->predecessors)
            if (!is_in_loop(shape, *from)) return true;
    }
    return false;
}

// More than one for a wide vector, whose operations are done once for each.
static unsigned registers_written(const Function *function, Value value) {
    Type type = accessed_type(function, value);
    if (!type_is_vector(type)) return 1;
    return (unsigned)(type_bits(function->module, type) - 1) /
               MAX(function->target->vector_bits, function->target->word_bits) +
           1;
}

uint32_t requested_factor(const LoopShape *shape) {
    const Module *module = shape->function->module;
    if (latch_mark(shape) || shape_property(shape, STRING("llvm.loop.unroll.disable")).index) return 1;
    if (shape_property(shape, STRING("llvm.loop.unroll.full")).index ||
        shape_property(shape, STRING("llvm.loop.unroll.enable")).index)
        return UINT32_MAX;
    return (uint32_t)metadata_integer(
        module, metadata_operand(module, shape_property(shape, STRING("llvm.loop.unroll.count")), 1), 0);
}

unsigned loop_size(const LoopShape *shape, unsigned limit) {
    const Function *function = shape->function;
    unsigned size = 0;
    FOR_EACH(block, &shape->loop->blocks) {
        Opcode ending = opcode_of(function, terminator_of(function, *block));
        if (ending > OP_SWITCH || block_at(function, *block)->address_label || has_shared_exit(shape, *block))
            return CANNOT_COPY;
        FOR_EACH_INSTRUCTION(value, function, *block) {
            size += instruction_size(function, value) * registers_written(function, value);
            if (size > limit || !can_duplicate(function, value)) return CANNOT_COPY;
        }
    }
    return size;
}

// The phis that carry one value out of its loop. The first is the variable that SSA repair works on.
static ValueVector carry_out(const LoopShape *shape, const Dominators *dominators, SsaRepair *repair, Value value) {
    Function *function = shape->function;
    ValueVector phis = {0};
    FOR_EACH(block, &shape->loop->blocks) {
        FOR_EACH(edge, &block_at(function, *block)->successors) {
            Block exit = edge->target;
            if (is_in_loop(shape, exit) || !SAME(predecessor(function, exit, 0), *block) ||
                !dominates(dominators, block_of(function, value), exit))
                continue;
            Value phi = insert_phi(function, exit, type_of(function, value));
            for (uint32_t position = 0; position < predecessor_count(function, exit); position++)
                set_operand(function, phi, position, value);
            if (phis.count) add_stand_in(function, repair, phis.items[0], exit, phi);
            vector_push(function->scratch, &phis, phi);
        }
    }
    return phis;
}

static Value phi_in_block(const Function *function, ValueVector phis, Block block) {
    FOR_EACH(phi, &phis)
        if (SAME(block_of(function, *phi), block)) return *phi;
    return phis.items[0];
}

Cloner start_copying(Function *function, const LoopShapeVector *shapes) {
    const Dominators *dominators = dominators_of(function);
    const Loops *loops = shapes->items[0].loops;
    const UseVector *leaving_uses = uses_leaving(function, shapes);
    IntegerMap positions = {0}; // by value: in `carriers`, from 1
    VECTOR(ValueVector) carriers = {0};
    SsaRepair repair = {0};
    FOR_EACH(shape, shapes) {
        FOR_EACH(use, &leaving_uses[shape->loop->index]) {
            Block place = block_of_use(function, *use);
            if (is_in_loop(shape, place)) continue;
            Value value = used_value(function, *use);
            uint32_t *position = integer_map_slot(function->scratch, &positions, value.index);
            if (!*position) {
                vector_push(function->scratch, &carriers, carry_out(shape, dominators, &repair, value));
                *position = carriers.count;
            }
            ValueVector phis = carriers.items[*position - 1];
            Value phi = phi_in_block(function, phis, place);
            set_operand(function, use->user, use->position, phi);
            if (phis.count > 1 && !SAME(block_of(function, phi), place))
                vector_push(function->scratch, &repair.uses, *use);
        }
    }
    if (repair.stand_ins.count) repair_ssa(function, &repair);
    return (Cloner){
        {function}, function, loops->positions, loops->is_irreducible, .records = create_record_copier(function)};
}

// The maps cover what exists when a loop's turn comes. They grow by doubling, since earlier loops' copies are added.
static void make_room(Cloner *cloner) {
    Function *function = cloner->builder.function;
    if (cloner->value_room < function->value_count)
        cloner->values = NEW_ARRAY(function->scratch, Value, cloner->value_room = 2 * function->value_count);
    if (cloner->block_room >= function->blocks.count) return;
    cloner->starts = NEW_ARRAY(function->scratch, Block, cloner->block_room = 2 * function->blocks.count);
    cloner->ends = NEW_ARRAY(function->scratch, Block, cloner->block_room);
}

static Block entering_block(const LoopShape *shape) {
    return predecessor(shape->function, shape->loop->header,
                       SAME(predecessor(shape->function, shape->loop->header, 0), shape->latch));
}

Block detach_loop(Cloner *cloner, const LoopShape *shape) {
    Function *function = shape->function;
    make_room(cloner);
    Block preheader = entering_block(shape);
    FOR_EACH_PHI(phi, function, shape->loop->header) cloner->values[phi.index] = phi_input(function, phi, preheader);
    remove_terminator(function, preheader);
    return preheader;
}

static bool end_with_jump(Cloner *cloner, const LoopShape *shape, Block block, DecidedExit decided) {
    if (!SAME(block, decided.block)) return clone_as_jump(cloner, block);
    clone_jump(cloner, block, successor(shape->function, block, decided.stays != staying_condition(shape, block)));
    return true;
}

static void copy_block(Cloner *cloner, const LoopShape *shape, Block block, DecidedExit decided) {
    Function *function = shape->function;
    FOR_EACH_INSTRUCTION(value, function, block) {
        Opcode opcode = opcode_of(function, value);
        if (opcode == OP_PHI && !SAME(block, shape->loop->header))
            cloner->values[value.index] = clone_phi(cloner, value);
        if (cloner->records) copy_records_before(cloner, value);
        if (opcode == OP_PHI || (opcode_has(opcode, TRAIT_TERMINATOR) && end_with_jump(cloner, shape, block, decided)))
            continue;
        Origin origin = *origin_of(function, value);
        cloner->builder.location = origin.location;
        Instruction instruction = with_cloned_operands(cloner, value);
        Value copy = cloner->values[value.index] = build(&cloner->builder, instruction);
        if (!opcode_has(opcode, TRAIT_PURE)) origin_of(function, copy)->annotations = origin.annotations;
        if (opcode_has(opcode, TRAIT_TERMINATOR)) clone_edges(cloner, block);
    }
}

static void fill_exit_phis(Cloner *cloner, const LoopShape *shape, Block block) {
    Function *function = shape->function;
    Block end = cloner->ends[block.index];
    FOR_EACH(edge, &block_at(function, block)->successors) {
        if (is_in_loop(shape, edge->target) || !has_edge(function, end, edge->target)) continue;
        uint32_t position = predecessor_position(function, edge->target, end);
        FOR_EACH_PHI(phi, function, edge->target)
            set_operand(function, phi, position, cloned(cloner, phi_input(function, phi, block)));
    }
}

void advance_phis(Cloner *cloner, const LoopShape *shape) {
    Function *function = shape->function;
    ValueVector next = {0};
    FOR_EACH_PHI(phi, function, shape->loop->header)
        vector_push(function->scratch, &next, cloned(cloner, phi_input(function, phi, shape->latch)));
    FOR_EACH_PHI(phi, function, shape->loop->header) cloner->values[phi.index] = *next.items++;
}

Block copy_pass(Cloner *cloner, const LoopShape *shape, Block block, DecidedExit decided) {
    const Function *function = shape->function;
    Block header = shape->loop->header;
    FOR_EACH(original, &shape->loop->blocks) {
        cloner->starts[original->index] = cloner->ends[original->index] = NO_BLOCK;
        FOR_EACH(edge, &block_at(function, *original)->successors)
            if (!is_in_loop(shape, edge->target)) cloner->starts[edge->target.index] = edge->target;
    }
    FOR_EACH(original, &shape->loop->blocks) {
        Block start = SAME(*original, header) ? block : cloner->starts[original->index];
        if (!start.index) continue;
        builder_move_to_end(&cloner->builder, start);
        copy_block(cloner, shape, *original, decided);
        if (cloner->records) place_copied_records(cloner, start);
        fill_exit_phis(cloner, shape, *original);
    }
    fill_cloned_phis(cloner);
    Block next = cloner->starts[header.index];
    if (!next.index) return NO_BLOCK;
    // With a plain jump between them, the next pass goes on in the same block, where the builder sees both.
    Block end = cloner->ends[shape->latch.index];
    if (successor_count(function, end) > 1) return next;
    if (cloner->records) reopen_copied_records(cloner, terminator_of(function, end));
    remove_terminator(shape->function, end);
    erase_block(shape->function, next);
    return end;
}

void set_phi_inputs(Cloner *cloner, const LoopShape *shape, Block header, Block from) {
    Function *function = shape->function;
    uint32_t position = predecessor_position(function, header, from);
    Value copy = block_at(function, header)->first;
    FOR_EACH_PHI(phi, function, shape->loop->header) {
        set_operand(function, copy, position, cloner->values[phi.index]);
        copy = next_instruction(function, copy);
    }
}

void close_new_loop(Cloner *cloner, const LoopShape *shape, Block header, Block latch) {
    append_jump(shape->function, latch, header);
    set_phi_inputs(cloner, shape, header, latch);
}

void enter_original_loop(Cloner *cloner, const LoopShape *shape, Block block) {
    close_new_loop(cloner, shape, shape->loop->header, block);
}

Block open_new_loop(Cloner *cloner, const LoopShape *shape, Block block) {
    Function *function = shape->function;
    Block header = create_block(function);
    append_jump(function, block, header);
    FOR_EACH_PHI(phi, function, shape->loop->header) {
        Value *value = &cloner->values[phi.index];
        *value = append_instruction(function, header, make_list(function, OP_PHI, type_of(function, phi), value, 1));
    }
    return header;
}

Block guard_front_loop(Cloner *cloner, const LoopShape *shape, Block block, Value enters) {
    Block entry = create_block(shape->function);
    Block bypass = create_block(shape->function);
    append_branch(shape->function, block, enters, entry, bypass);
    enter_original_loop(cloner, shape, bypass);
    return entry;
}

static Block latch_exit(const LoopShape *shape) {
    return successor(shape->function, shape->latch, staying_condition(shape, shape->latch));
}

ValueVector exit_results(Cloner *cloner, const LoopShape *shape) {
    Function *function = shape->function;
    ValueVector results = {0};
    FOR_EACH_PHI(phi, function, latch_exit(shape))
        vector_push(function->scratch, &results, cloned(cloner, phi_input(function, phi, shape->latch)));
    return results;
}

void finish_front_loop(Cloner *cloner, const LoopShape *shape, Block block, Value remains, const ValueVector *results) {
    Function *function = shape->function;
    instruction_of(function, terminator_of(function, shape->latch))->detail = LATCH_OF_REMAINDER;
    Block rest = remains.index ? create_block(function) : block;
    enter_original_loop(cloner, shape, rest);
    if (!remains.index) return;
    Block exit = latch_exit(shape);
    append_branch(function, block, remains, rest, exit);
    const Value *result = results->items;
    FOR_EACH_PHI(phi, function, exit) set_operand(function, phi, predecessor_count(function, exit) - 1, *result++);
}

void finish_copying(Cloner *cloner, const LoopShape *shape) {
    FOR_EACH(block, &shape->loop->blocks)
        FOR_EACH_INSTRUCTION(value, shape->function, *block) cloner->values[value.index] = NO_VALUE;
}

void count_remainder(const LoopShape *shape, Value passes, Value remaining) {
    Function *function = shape->function;
    Block header = shape->loop->header;
    Builder builder = builder_before(function, terminator_of(function, shape->latch));
    Value counter = insert_phi(function, header, type_of(function, remaining));
    Value next = build_with_constant(&builder, OP_ADD, counter, -1);
    uint32_t last = predecessor_count(function, header) - 1;
    for (uint32_t position = 0; position <= last; position++)
        set_operand(function, counter, position,
                    position == last                                              ? remaining
                    : SAME(predecessor(function, header, position), shape->latch) ? next
                                                                                  : passes);
    Value zero = zero_constant(function, type_of(function, next));
    set_condition(function, shape->latch,
                  build_compare(&builder, staying_condition(shape, shape->latch) ? ICMP_NE : ICMP_EQ, next, zero));
    erase_idle_variables(shape);
}
