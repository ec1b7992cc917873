// Copies a callee's body over a call. Instructions go through the builder and branches on constants are followed, so
// what the arguments make dead is never copied. Linear in the part that is.
#include "ir/annotations.h"
#include "ir/edges.h"
#include "ir/effects.h"
#include "ir/intrinsics.h"
#include "opt/combine/builder.h"
#include "opt/ipo/inline.h"

typedef struct {
    Block block;
    Value value;
} Exit;

typedef VECTOR(Exit) ExitVector;

typedef struct {
    Function *caller;
    const Function *callee;
    const InlineSummary *summary;
    Value call;
    Builder builder;
    Value *values;       // by the callee's values
    Block *starts;       // by the callee's blocks: where the copy starts, once something leads there
    Block *ends;         // and where it ends, since a call that becomes an invoke splits it
    ValueVector phis;    // of the callee, whose copies await their operands
    ValueVector allocas; // copies whose lifetime the callee does not mark
    ExitVector returns;
    ExitVector resumes;
    Block landing_pad; // of the call, if it is an invoke
    bool keeps_tail_calls;
    Interned call_location;
    IntegerMap locations; // from the callee's to the copy's
    ValueVector *new_calls;
} Inlining;

static Value mapped(Inlining *inlining, Value value) {
    Value *slot = &inlining->values[value.index];
    if (!slot->index) *slot = import_constant(inlining->caller, inlining->callee, value);
    return resolve(inlining->caller, *slot);
}

// Recurses on the depth of inlining that the location records already.
static Interned inlined_location(Inlining *inlining, Interned original) {
    if (!original.index || !inlining->call_location.index) return inlining->call_location;
    uint32_t known = integer_map_get(&inlining->locations, original.index);
    if (known) return (Interned){known};
    Module *module = inlining->caller->module;
    SourceLocation location = *(const SourceLocation *)interned_data(module, original);
    location.inlined_at = inlined_location(inlining, location.inlined_at);
    Interned result = intern(module, &location, sizeof location);
    *integer_map_slot(inlining->caller->scratch, &inlining->locations, original.index) = result.index;
    return result;
}

// Alias scopes speak of one run of the callee, and its copies may now meet.
static Interned inlined_annotations(const Inlining *inlining, Value original) {
    Annotations annotations = annotations_of(inlining->callee, original);
    if (!annotations.alias_scope.index && !annotations.noalias.index)
        return origin_of(inlining->callee, original)->annotations;
    annotations.alias_scope = annotations.noalias = (Metadata){0};
    return intern(inlining->caller->module, &annotations, sizeof annotations);
}

static Instruction with_mapped_operands(Inlining *inlining, Value original) {
    Function *caller = inlining->caller;
    Instruction instruction = *instruction_of(inlining->callee, original);
    if (OPCODE_INFO[instruction.opcode].operand_count == OPERAND_LIST)
        instruction.low = make_list(caller, instruction.opcode, instruction.type, NULL, instruction.high).low;
    FOR_EACH_OPERAND(input, inlining->callee, original) {
        Value copy = mapped(inlining, input);
        operand_slots(caller, &instruction).slots[input_at.index] = copy;
    }
    return instruction;
}

static Value hoist_alloca(Inlining *inlining, Instruction alloca) {
    Value copy = create_value(inlining->caller, alloca);
    place_at_start(inlining->caller, copy, inlining->caller->entry);
    return copy;
}

static void start_lifetime(Inlining *inlining, Value alloca) {
    build(&inlining->builder, make_unary(OP_LIFETIME_START, TYPE_VOID, alloca));
    vector_push(inlining->caller->scratch, &inlining->allocas, alloca);
}

static Value copy_by_value_argument(Inlining *inlining, Value source, const Parameter *parameter) {
    Function *caller = inlining->caller;
    Type pointer = parameter->type;
    Value size =
        integer_constant(caller, offset_type(caller->module, pointer), type_size(caller->module, parameter->pointee));
    uint32_t alignment = MAX(parameter->alignment, type_alignment(caller->module, parameter->pointee));
    Value copy = hoist_alloca(inlining, (Instruction){OP_ALLOCA, (uint8_t)count_trailing_zeros(alignment),
                                                      .type = pointer, .operands = {size}});
    start_lifetime(inlining, copy);
    build(&inlining->builder,
          (Instruction){OP_MEMCPY, transfer_detail(alignment, 1), .operands = {copy, source, size}});
    inlining->keeps_tail_calls = false;
    return copy;
}

static void map_arguments_and_allocas(Inlining *inlining) {
    const Function *callee = inlining->callee;
    for (uint32_t position = 0; position < callee->argument_count; position++) {
        const Parameter *parameter = &callee->symbol->signature->parameters[position];
        Value argument = call_argument(inlining->caller, inlining->call, position);
        if (parameter->flags & PARAMETER_BYVAL) argument = copy_by_value_argument(inlining, argument, parameter);
        inlining->values[argument_value(position).index] = argument;
    }
    if (!inlining->summary->frame_size) return;
    bool *is_marked = NEW_ARRAY(inlining->caller->scratch, bool, callee->value_count);
    for (Value value = {1}; value.index < callee->value_count; value.index++)
        if (opcode_of(callee, value) == OP_LIFETIME_START) is_marked[operand(callee, value, 0).index] = true;
    FOR_EACH_INSTRUCTION(value, callee, callee->entry) {
        if (!is_static_alloca(callee, value)) continue;
        inlining->values[value.index] = hoist_alloca(inlining, with_mapped_operands(inlining, value));
        if (!is_marked[value.index]) start_lifetime(inlining, inlining->values[value.index]);
    }
}

static Block reach_block(Inlining *inlining, Block original) {
    Block *start = &inlining->starts[original.index];
    if (!start->index) *start = create_block(inlining->caller);
    return *start;
}

static bool has_copied_edge(const Inlining *inlining, Block from, Block to) {
    Block end = inlining->ends[from.index];
    return end.index && has_edge(inlining->caller, end, inlining->starts[to.index]);
}

// The one value that a phi can take, now that all its predecessors have been copied or left out; or else none.
static Value sole_phi_input(Inlining *inlining, Value phi) {
    const Function *callee = inlining->callee;
    Block block = block_of(callee, phi);
    Value sole = NO_VALUE;
    for (uint32_t position = 0; position < predecessor_count(callee, block); position++) {
        Block from = predecessor(callee, block, position);
        if (from.index >= block.index) return NO_VALUE;
        if (!has_copied_edge(inlining, from, block)) continue;
        Value input = mapped(inlining, operand(callee, phi, position));
        if (sole.index && !SAME(input, sole)) return NO_VALUE;
        sole = input;
    }
    return sole;
}

static Value copy_phi(Inlining *inlining, Value phi) {
    Value sole = sole_phi_input(inlining, phi);
    if (sole.index) return sole;
    vector_push(inlining->caller->scratch, &inlining->phis, phi);
    Function *caller = inlining->caller;
    Block block = inlining->builder.block;
    return append_instruction(
        caller, block,
        make_list(caller, OP_PHI, type_of(inlining->callee, phi), NULL, predecessor_count(caller, block)));
}

static void fill_phis(Inlining *inlining) {
    const Function *callee = inlining->callee;
    Function *caller = inlining->caller;
    FOR_EACH(phi, &inlining->phis) {
        Block block = block_of(callee, *phi);
        Block start = inlining->starts[block.index];
        for (uint32_t position = 0; position < predecessor_count(callee, block); position++) {
            Block from = predecessor(callee, block, position);
            if (!has_copied_edge(inlining, from, block)) continue;
            set_operand(caller, inlining->values[phi->index],
                        predecessor_position(caller, start, inlining->ends[from.index]),
                        mapped(inlining, operand(callee, *phi, position)));
        }
    }
}

// A landingpad of the callee must also stop for what the call's own would catch.
static Instruction with_outer_clauses(Inlining *inlining, Instruction inner) {
    Function *caller = inlining->caller;
    Value outer = landingpad_of(caller, inlining->landing_pad);
    Instruction both = make_list(caller, OP_LANDINGPAD, inner.type, NULL, inner.high + operand_count(caller, outer));
    both.detail = inner.detail | instruction_of(caller, outer)->detail;
    Value *clauses = operand_slots(caller, &both).slots;
    memcpy(clauses, operand_slots(caller, &inner).slots, inner.high * sizeof *clauses);
    FOR_EACH_OPERAND(clause, caller, outer) clauses[inner.high + clause_at.index] = clause;
    return both;
}

static void note_call(Inlining *inlining, Value original, Value copy) {
    FOR_EACH_OPERAND(input, inlining->callee, original) {
        if (is_constant(inlining->callee, input) || !is_constant(inlining->caller, mapped(inlining, input))) continue;
        vector_push(inlining->caller->scratch, inlining->new_calls, copy);
        return;
    }
}

static void turn_into_invoke(Inlining *inlining, Value call) {
    Function *caller = inlining->caller;
    instruction_of(caller, call)->opcode = OP_INVOKE;
    instruction_of(caller, call)->flags &= PROMISE_FLAGS;
    Block next = create_block(caller);
    add_edge(caller, inlining->builder.block, next, NO_BLOCK);
    add_edge(caller, inlining->builder.block, inlining->landing_pad, block_of(caller, inlining->call));
    builder_move_to_end(&inlining->builder, next);
}

static Value copy_instruction(Inlining *inlining, Value original) {
    Function *caller = inlining->caller;
    Instruction instruction = with_mapped_operands(inlining, original);
    if (instruction.opcode == OP_CALL && !inlining->keeps_tail_calls) instruction.flags &= ~FLAG_TAIL;
    if (instruction.opcode == OP_LANDINGPAD && inlining->landing_pad.index)
        instruction = with_outer_clauses(inlining, instruction);
    inlining->builder.location = inlined_location(inlining, origin_of(inlining->callee, original)->location);
    Value copy = build(&inlining->builder, instruction);
    if (opcode_has(instruction.opcode, TRAIT_PURE)) return copy;
    origin_of(caller, copy)->annotations = inlined_annotations(inlining, original);
    if (is_call(caller, copy)) note_call(inlining, original, copy);
    if (instruction.opcode == OP_CALL && inlining->landing_pad.index && !called_intrinsic(caller, copy) &&
        !(call_effects(caller, copy).flags & FUNCTION_NOUNWIND))
        turn_into_invoke(inlining, copy);
    return copy;
}

static void copy_edges(Inlining *inlining, Block original) {
    Function *caller = inlining->caller;
    Block block = inlining->builder.block;
    const BasicBlock *source = block_at(inlining->callee, original);
    FOR_EACH(edge, &source->successors) {
        add_edge(caller, block, reach_block(inlining, edge->target), NO_BLOCK);
        vector_last(&block_at(caller, block)->successors).weight = edge->weight;
    }
    FOR_EACH(item, &source->cases)
        vector_push(caller->arena, &block_at(caller, block)->cases,
                    (SwitchCase){item->value, inlining->starts[item->target.index]});
}

static void copy_terminator(Inlining *inlining, Value original) {
    Function *caller = inlining->caller;
    const Function *callee = inlining->callee;
    Opcode opcode = opcode_of(callee, original);
    Block block = inlining->ends[block_of(callee, original).index] = inlining->builder.block;
    Value input = operand_count(callee, original) ? mapped(inlining, operand(callee, original, 0)) : NO_VALUE;
    // In an irreducible graph a block may be reached from a later one alone, which one sweep would miss.
    bool folds = (opcode == OP_BRANCH || opcode == OP_SWITCH) && is_integer_constant(caller, input) &&
                 !inlining->summary->is_irreducible;
    if (opcode == OP_RETURN) {
        vector_push(caller->scratch, &inlining->returns, (Exit){block, input});
    } else if (opcode == OP_RESUME && inlining->landing_pad.index) {
        vector_push(caller->scratch, &inlining->resumes, (Exit){block, input});
    } else if (folds) {
        Block target = taken_successor(callee, block_of(callee, original), constant_bits(caller, input));
        append_jump(caller, block, reach_block(inlining, target));
    } else {
        inlining->values[original.index] = copy_instruction(inlining, original);
        copy_edges(inlining, block_of(callee, original));
    }
}

static void copy_block_contents(Inlining *inlining, Block block) {
    const Function *callee = inlining->callee;
    Value terminator = terminator_of(callee, block);
    for (Value value = block_at(callee, block)->first; !SAME(value, terminator); value.index++) {
        if (inlining->values[value.index].index) continue; // a hoisted alloca
        inlining->values[value.index] =
            opcode_of(callee, value) == OP_PHI ? copy_phi(inlining, value) : copy_instruction(inlining, value);
    }
}

// Leads the exits to `target`, which has no predecessors yet. Returns the value that they bring.
static Value join_exits(Function *caller, const ExitVector *exits, Block target, Type type) {
    FOR_EACH(exit, exits) append_jump(caller, exit->block, target);
    if (type_is_void(type)) return NO_VALUE;
    if (exits->count < 2) return exits->count ? exits->items[0].value : poison_constant(caller, type);
    Value phi = insert_phi(caller, target, type);
    for (uint32_t position = 0; position < exits->count; position++)
        set_operand(caller, phi, position, exits->items[position].value);
    return phi;
}

// Splits the call's landing pad after its landingpad instruction, and lets each resume jump to the second half.
static void join_resumes(Inlining *inlining) {
    Function *caller = inlining->caller;
    Block pad = inlining->landing_pad;
    Value landingpad = landingpad_of(caller, pad);
    Block rest = split_block_before(caller, next_instruction(caller, landingpad));
    append_jump(caller, pad, rest);
    FOR_EACH(exit, &inlining->resumes) append_jump(caller, exit->block, rest);
    Value jump = terminator_of(caller, pad);
    FOR_EACH_INSTRUCTION(value, caller, pad) {
        if (SAME(value, jump)) break;
        // The users get a phi in the second half, and a twin takes the instruction's place.
        Value twin = insert_instruction(caller, value, *instruction_of(caller, value));
        Value merged = insert_phi(caller, rest, type_of(caller, value));
        set_operand(caller, merged, 0, twin);
        for (uint32_t index = 0; index < inlining->resumes.count; index++)
            set_operand(caller, merged, index + 1,
                        SAME(value, landingpad) ? inlining->resumes.items[index].value
                                                : phi_input(caller, twin, block_of(caller, inlining->call)));
        replace_value(caller, value, merged);
    }
}

// Returns the callee's result.
static Value copy_graph(Inlining *inlining) {
    Function *caller = inlining->caller;
    const Function *callee = inlining->callee;
    Block site = block_of(caller, inlining->call);
    inlining->starts = NEW_ARRAY(caller->scratch, Block, callee->blocks.count);
    inlining->ends = NEW_ARRAY(caller->scratch, Block, callee->blocks.count);
    inlining->starts[callee->entry.index] = split_off_head(caller, inlining->call);
    FOR_EACH_BLOCK(block, callee) {
        if (!inlining->starts[block.index].index) continue;
        builder_move_to_end(&inlining->builder, inlining->starts[block.index]);
        copy_block_contents(inlining, block);
        copy_terminator(inlining, terminator_of(callee, block));
    }
    fill_phis(inlining);
    if (inlining->resumes.count) join_resumes(inlining);
    return join_exits(caller, &inlining->returns, site, type_of(caller, inlining->call));
}

static Value copy_single_block(Inlining *inlining) {
    const Function *callee = inlining->callee;
    copy_block_contents(inlining, callee->entry);
    Value exit = terminator_of(callee, callee->entry);
    return operand_count(callee, exit) ? mapped(inlining, operand(callee, exit, 0)) : NO_VALUE;
}

// A record stands before the copy of the first instruction at or after its own that has side effects or ends a block.
static void copy_debug_records(Inlining *inlining) {
    Function *caller = inlining->caller;
    const Function *callee = inlining->callee;
    FOR_EACH(original, &callee->debug_records) {
        DebugRecord record = *original;
        Value anchor = record.before;
        while (opcode_has(opcode_of(callee, anchor), TRAIT_PURE) || opcode_of(callee, anchor) == OP_PHI ||
               opcode_of(callee, anchor) == OP_ALLOCA)
            anchor.index++;
        Block end = inlining->ends ? inlining->ends[block_of(callee, anchor).index] : NO_BLOCK;
        record.before = inlining->values[anchor.index];
        if (!record.before.index) record.before = inlining->ends ? terminator_of(caller, end) : inlining->call;
        record.value = mapped(inlining, record.value);
        record.location = inlined_location(inlining, record.location);
        if (record.before.index) vector_push(caller->arena, &caller->debug_records, record);
    }
}

// Each inlined call gets a location of its own, so that two from one place stay apart in the debugger.
static Interned distinct_call_location(Function *caller, Value call) {
    Interned original = origin_of(caller, call)->location;
    if (!original.index) return original;
    SourceLocation location = *(const SourceLocation *)interned_data(caller->module, original);
    location.instance = call.index;
    return intern(caller->module, &location, sizeof location);
}

static Value call_stack_intrinsic(Inlining *inlining, const char *name, Type result, Value argument) {
    Function *caller = inlining->caller;
    Interned signature = simple_signature(caller->module, result, &TYPE_POINTER, argument.index != 0,
                                          (FunctionAttributes){FUNCTION_NOUNWIND});
    Symbol model = {.name = string_from(name), .signature = interned_data(caller->module, signature)};
    model.intrinsic = intrinsic_named(model.name);
    Value callee = global_constant(caller, add_symbol(caller->module, &model), 0);
    return build(&inlining->builder, make_call(caller, callee, signature, &argument));
}

static void remove_call(Inlining *inlining, Value result) {
    Function *caller = inlining->caller;
    Block block = block_of(caller, inlining->call);
    Block next = inlining->landing_pad.index ? successor(caller, block, 0) : NO_BLOCK;
    if (next.index) {
        remove_edge(caller, block, inlining->landing_pad);
        append_instruction(caller, block, (Instruction){OP_JUMP});
    }
    if (result.index)
        replace_value(caller, inlining->call, result);
    else
        erase_instruction(caller, inlining->call);
}

void inline_call(Function *caller, Value call, const Symbol *callee, ValueVector *new_calls) {
    const Function *body = callee->body;
    bool is_invoke = opcode_of(caller, call) == OP_INVOKE;
    Inlining inlining = {.caller = caller,
                         .callee = body,
                         .summary = callee->inline_summary,
                         .call = call,
                         .builder = builder_before(caller, call),
                         .values = NEW_ARRAY(caller->scratch, Value, body->value_count),
                         .landing_pad = is_invoke ? successor(caller, block_of(caller, call), 1) : NO_BLOCK,
                         .keeps_tail_calls = instruction_of(caller, call)->flags & FLAG_TAIL,
                         .call_location = distinct_call_location(caller, call),
                         .new_calls = new_calls};
    if (callee->personality) caller->symbol->personality = callee->personality;
    Value stack = inlining.summary->has_dynamic_allocas
                      ? call_stack_intrinsic(&inlining, "llvm.stacksave.p0", TYPE_POINTER, NO_VALUE)
                      : NO_VALUE;
    map_arguments_and_allocas(&inlining);
    bool is_straight = opcode_of(body, terminator_of(body, body->entry)) == OP_RETURN && !is_invoke;
    Value result = is_straight ? copy_single_block(&inlining) : copy_graph(&inlining);
    if (inlining.call_location.index) copy_debug_records(&inlining);
    builder_move_before(&inlining.builder, call);
    FOR_EACH(alloca, &inlining.allocas) build(&inlining.builder, make_unary(OP_LIFETIME_END, TYPE_VOID, *alloca));
    if (stack.index) call_stack_intrinsic(&inlining, "llvm.stackrestore.p0", TYPE_VOID, stack);
    remove_call(&inlining, result);
}
