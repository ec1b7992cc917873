// Copies a callee's body over a call. Linear in the part of it that the arguments leave alive.
#include "ir/annotations.h"
#include "ir/debug_info.h"
#include "ir/edges.h"
#include "ir/effects.h"
#include "ir/intrinsics.h"
#include "opt/edit/cloner.h"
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
    Cloner cloner;
    ValueVector allocas; // copies whose lifetime the callee does not mark
    ExitVector returns;
    ExitVector resumes;
    Block landing_pad; // of the call, if it is an invoke
    bool keeps_tail_calls;
    uint32_t first_copy;  // the values from this index on are new
    uint32_t first_scope; // the caller's bit for the callee's first; MOST_SCOPES drops them all
    Interned call_location;
    IntegerMap locations; // from the callee's to the copy's
    ValueVector *new_calls;
} Inlining;

static Interned inlined_location(Inlining *inlining, Interned original) {
    if (!original.index || !inlining->call_location.index) return inlining->call_location;
    uint32_t known = integer_map_get(&inlining->locations, original.index);
    if (known) return (Interned){known};
    Module *module = inlining->caller->module;
    SourceLocation location = *(const SourceLocation *)interned_data(module, original);
    set_inlined_at(module, &location, inlined_location(inlining, location.inlined_at));
    Interned result = add_record(module, &location, sizeof location);
    *integer_map_slot(inlining->caller->scratch, &inlining->locations, original.index) = result.index;
    return result;
}

// Alias scopes speak of one run of the callee, so the copy gets bits of its own, or none.
static void copy_annotations(const Inlining *inlining, Value original, Value copy) {
    const Symbol *callee = inlining->callee->symbol;
    origin_of(inlining->caller, copy)->annotations = origin_of(inlining->callee, original)->annotations;
    if (!callee->scope_count && !callee->has_scope_metadata) return;
    Annotations annotations = annotations_of(inlining->caller, copy);
    annotations.alias_scope = annotations.noalias = (Metadata){0};
    annotations.scopes = (Scopes){(uint32_t)((uint64_t)annotations.scopes.inside << inlining->first_scope),
                                  (uint32_t)((uint64_t)annotations.scopes.outside << inlining->first_scope)};
    set_annotations(inlining->caller, copy, annotations);
}

static Value hoist_alloca(Inlining *inlining, Instruction alloca) {
    Value copy = create_value(inlining->caller, alloca);
    place_at_start(inlining->caller, copy, inlining->caller->entry);
    return copy;
}

static void start_lifetime(Inlining *inlining, Value alloca) {
    build(&inlining->cloner.builder, make_unary(OP_LIFETIME_START, TYPE_VOID, alloca));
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
    build(&inlining->cloner.builder,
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
        inlining->cloner.values[argument_value(position).index] = argument;
    }
    if (!inlining->summary->frame_size) return;
    bool *is_marked = NEW_ARRAY(inlining->caller->scratch, bool, callee->value_count);
    for (Value value = {1}; value.index < callee->value_count; value.index++)
        if (opcode_of(callee, value) == OP_LIFETIME_START) is_marked[operand(callee, value, 0).index] = true;
    FOR_EACH_INSTRUCTION(value, callee, callee->entry) {
        if (!is_static_alloca(callee, value)) continue;
        inlining->cloner.values[value.index] = hoist_alloca(inlining, with_cloned_operands(&inlining->cloner, value));
        if (!is_marked[value.index]) start_lifetime(inlining, inlining->cloner.values[value.index]);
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
        if (is_constant(inlining->callee, input) || !is_constant(inlining->caller, cloned(&inlining->cloner, input)))
            continue;
        vector_push(inlining->caller->scratch, inlining->new_calls, copy);
        return;
    }
}

static void turn_into_invoke(Inlining *inlining, Value call) {
    Function *caller = inlining->caller;
    instruction_of(caller, call)->opcode = OP_INVOKE;
    instruction_of(caller, call)->flags &= PROMISE_FLAGS;
    Block next = create_block(caller);
    add_edge(caller, inlining->cloner.builder.block, next, NO_BLOCK);
    add_edge(caller, inlining->cloner.builder.block, inlining->landing_pad, block_of(caller, inlining->call));
    builder_move_to_end(&inlining->cloner.builder, next);
}

static Value inline_instruction(Inlining *inlining, Value original) {
    Function *caller = inlining->caller;
    Instruction instruction = with_cloned_operands(&inlining->cloner, original);
    if (instruction.opcode == OP_CALL && !inlining->keeps_tail_calls) instruction.flags &= ~FLAG_TAIL;
    if (instruction.opcode == OP_LANDINGPAD && inlining->landing_pad.index)
        instruction = with_outer_clauses(inlining, instruction);
    inlining->cloner.builder.location = inlined_location(inlining, origin_of(inlining->callee, original)->location);
    Value copy = build(&inlining->cloner.builder, instruction);
    if (opcode_has(instruction.opcode, TRAIT_PURE)) return copy;
    copy_annotations(inlining, original, copy);
    if (is_call(caller, copy)) note_call(inlining, original, copy);
    if (instruction.opcode == OP_CALL && inlining->landing_pad.index && !called_intrinsic(caller, copy) &&
        !(call_effects(caller, copy).flags & FUNCTION_NOUNWIND))
        turn_into_invoke(inlining, copy);
    return copy;
}

static void copy_terminator(Inlining *inlining, Block block) {
    Cloner *cloner = &inlining->cloner;
    Value terminator = terminator_of(inlining->callee, block);
    Opcode opcode = opcode_of(inlining->callee, terminator);
    if (opcode == OP_RETURN || (opcode == OP_RESUME && inlining->landing_pad.index)) {
        Value result = operand_count(inlining->callee, terminator)
                           ? cloned(cloner, operand(inlining->callee, terminator, 0))
                           : NO_VALUE;
        ExitVector *exits = opcode == OP_RETURN ? &inlining->returns : &inlining->resumes;
        vector_push(inlining->caller->scratch, exits,
                    (Exit){cloner->ends[block.index] = cloner->builder.block, result});
    } else if (!clone_as_jump(cloner, block)) {
        cloner->values[terminator.index] = inline_instruction(inlining, terminator);
        clone_edges(cloner, block);
    }
}

static void copy_block_contents(Inlining *inlining, Block block) {
    const Function *callee = inlining->callee;
    Value terminator = terminator_of(callee, block);
    for (Value value = block_at(callee, block)->first; !SAME(value, terminator); value.index++) {
        if (inlining->cloner.values[value.index].index) continue; // a hoisted alloca
        inlining->cloner.values[value.index] = opcode_of(callee, value) == OP_PHI ? clone_phi(&inlining->cloner, value)
                                                                                  : inline_instruction(inlining, value);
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
    inlining->cloner.starts = NEW_ARRAY(caller->scratch, Block, callee->blocks.count);
    inlining->cloner.ends = NEW_ARRAY(caller->scratch, Block, callee->blocks.count);
    inlining->cloner.starts[callee->entry.index] = split_off_head(caller, inlining->call);
    FOR_EACH_BLOCK(block, callee) {
        if (!inlining->cloner.starts[block.index].index) continue;
        builder_move_to_end(&inlining->cloner.builder, inlining->cloner.starts[block.index]);
        copy_block_contents(inlining, block);
        copy_terminator(inlining, block);
    }
    fill_cloned_phis(&inlining->cloner);
    if (inlining->resumes.count) join_resumes(inlining);
    return join_exits(caller, &inlining->returns, site, type_of(caller, inlining->call));
}

static Value copy_single_block(Inlining *inlining) {
    const Function *callee = inlining->callee;
    copy_block_contents(inlining, callee->entry);
    Value exit = terminator_of(callee, callee->entry);
    return operand_count(callee, exit) ? cloned(&inlining->cloner, operand(callee, exit, 0)) : NO_VALUE;
}

// By instruction of the callee: the first copy made of it or of those after it in its block. An instruction that was
// simplified to an older value has none. Nor has a block that was left out.
static Value *find_anchors(const Inlining *inlining) {
    const Function *caller = inlining->caller;
    const Function *callee = inlining->callee;
    Value *anchors = NEW_ARRAY(caller->scratch, Value, callee->value_count);
    uint32_t newest = inlining->first_copy - 1;
    FOR_EACH_BLOCK(block, callee) {
        if (inlining->cloner.ends ? !inlining->cloner.ends[block.index].index : !SAME(block, callee->entry)) continue;
        Value waiting = block_at(callee, block)->first;
        FOR_EACH_INSTRUCTION(value, callee, block) {
            Value copy = inlining->cloner.values[value.index];
            if (SAME(value, terminator_of(callee, block)))
                copy = inlining->cloner.ends ? terminator_of(caller, inlining->cloner.ends[block.index])
                                             : next_instruction(caller, inlining->call);
            else if (copy.index <= newest || !block_of(caller, copy).index || opcode_of(caller, copy) == OP_ALLOCA)
                continue;
            else
                newest = copy.index;
            for (; waiting.index <= value.index; waiting.index++) anchors[waiting.index] = copy;
        }
    }
    return anchors;
}

static void copy_debug_records(Inlining *inlining) {
    Function *caller = inlining->caller;
    const Value *anchors = find_anchors(inlining);
    FOR_EACH(original, &inlining->callee->debug_records) {
        DebugRecord record = *original;
        record.before = anchors[record.before.index];
        record.value = resolve(caller, inlining->cloner.values[record.value.index]);
        if (opcode_of(caller, record.value) == OP_ERASED) record.value = NO_VALUE;
        record.location = inlined_location(inlining, record.location);
        if (record.before.index) vector_push(caller->arena, &caller->debug_records, record);
    }
}

// The records before the erased call follow its link, which must lead to the start of the body and not past it.
static void lead_records_to_body(Inlining *inlining, Value previous, Block site) {
    Function *caller = inlining->caller;
    Block head = inlining->cloner.starts ? inlining->cloner.starts[inlining->callee->entry.index] : site;
    Value first = previous.index ? next_instruction(caller, previous) : block_at(caller, head)->first;
    caller->placements[inlining->call.index].next = skip_erased(caller, first);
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
    return build(&inlining->cloner.builder, make_call(caller, callee, signature, &argument));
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

static void withdraw_progress_promise(Function *caller) {
    const Signature *known = known_signature(caller->symbol);
    if (!(known->attributes.flags & FUNCTION_MUSTPROGRESS)) return;
    Signature *weaker = copy_signature(caller->scratch, known);
    weaker->attributes.flags &= ~FUNCTION_MUSTPROGRESS;
    caller->symbol->inferred = interned_data(caller->module, intern_signature(caller->module, weaker));
}

void inline_call(Function *caller, Value call, const Symbol *callee, bool runs_once, ValueVector *new_calls) {
    const Function *body = callee->body;
    bool is_invoke = opcode_of(caller, call) == OP_INVOKE;
    Inlining inlining = {.caller = caller,
                         .callee = body,
                         .summary = callee->inline_summary,
                         .call = call,
                         .cloner = {builder_before(caller, call), body,
                                    .is_irreducible = callee->inline_summary->is_irreducible,
                                    .values = NEW_ARRAY(caller->scratch, Value, body->value_count)},
                         .landing_pad = is_invoke ? successor(caller, block_of(caller, call), 1) : NO_BLOCK,
                         .keeps_tail_calls = instruction_of(caller, call)->flags & FLAG_TAIL,
                         .first_copy = caller->value_count,
                         .first_scope = runs_once ? caller->symbol->scope_count : MOST_SCOPES,
                         .call_location = distinct_call_location(caller, call),
                         .new_calls = new_calls};
    Value previous = previous_instruction(caller, call);
    Block site = block_of(caller, call);
    caller->has_unpredictable_choice |= body->has_unpredictable_choice;
    if (runs_once) caller->symbol->scope_count = MIN(caller->symbol->scope_count + callee->scope_count, MOST_SCOPES);
    if (callee->personality) caller->symbol->personality = callee->personality;
    if (inlining.summary->may_loop_forever) withdraw_progress_promise(caller);
    Value stack = inlining.summary->has_dynamic_allocas
                      ? call_stack_intrinsic(&inlining, "llvm.stacksave.p0", TYPE_POINTER, NO_VALUE)
                      : NO_VALUE;
    map_arguments_and_allocas(&inlining);
    bool is_straight = opcode_of(body, terminator_of(body, body->entry)) == OP_RETURN && !is_invoke;
    Value result = is_straight ? copy_single_block(&inlining) : copy_graph(&inlining);
    if (inlining.call_location.index && body->debug_records.count) copy_debug_records(&inlining);
    builder_move_before(&inlining.cloner.builder, call);
    FOR_EACH(alloca, &inlining.allocas)
        build(&inlining.cloner.builder, make_unary(OP_LIFETIME_END, TYPE_VOID, *alloca));
    if (stack.index) call_stack_intrinsic(&inlining, "llvm.stackrestore.p0", TYPE_VOID, stack);
    remove_call(&inlining, result);
    if (caller->debug_records.count) lead_records_to_body(&inlining, previous, site);
}
