// Describes a function: the tree of its blocks and inlined calls, with the code and the variables of each.
#include "base/sort.h"
#include "codegen/debug/unit.h"
#include "ir/annotations.h"
#include "obj/dwarf.h"

typedef struct {
    Metadata node;
    const DebugScope *scope;
    DebugHistory history;
} Variable;

typedef VECTOR(Variable) Variables;

static void describe_code(DebugTables *tables, const FunctionNotes *notes, const DebugScope *scope) {
    const StreamValue *addresses = notes->addresses;
    if (scope->spans.count == 1) {
        StreamValue start = addresses[scope->spans.items[0].first];
        StreamValue end = addresses[scope->spans.items[0].end];
        add_address(tables, scope->entry, DW_AT_low_pc, DW_FORM_addr, start);
        if (start.symbol == end.symbol)
            add_unsigned(tables, scope->entry, DW_AT_high_pc, (uint64_t)(end.addend - start.addend));
        else
            add_address(tables, scope->entry, DW_AT_high_pc, DW_FORM_data4, (StreamValue){end.symbol, start.symbol});
        return;
    }
    add_address(tables, scope->entry, DW_AT_ranges, DW_FORM_sec_offset, next_in(&tables->ranges));
    FOR_EACH(span, &scope->spans)
        append_list_range(tables, &tables->ranges, addresses[span->first], addresses[span->end]);
    end_list(tables, &tables->ranges);
}

static void describe_inlined_call(DebugUnit *unit, const DebugScope *scope) {
    const SourceLocation *call = interned_data(unit->module, scope->inlined_at);
    add_reference(unit->tables, scope->entry, DW_AT_abstract_origin, entry_for(unit, scope->node));
    add_unsigned(unit->tables, scope->entry, DW_AT_call_file,
                 debug_file_number(unit->tables->writer, file_of_scope(unit->module, call->scope)));
    add_unsigned(unit->tables, scope->entry, DW_AT_call_line, call->line);
    add_unsigned(unit->tables, scope->entry, DW_AT_call_column, call->column);
}

static uint32_t argument_number(const Module *module, Metadata variable) {
    return (uint32_t)debug_number(module, variable, DI_LOCAL_VARIABLE, DI_LOCAL_VARIABLE_ARGUMENT);
}

// The tracked variables in their order, each with its changes.
static Variables tracked_variables(const Module *module, const FunctionNotes *notes, Arena *scratch) {
    Variables variables = {0};
    FOR_EACH(variable, &notes->variables) {
        const DebugScope *scope = scope_of_variable(module, &notes->scopes, variable->node, variable->inlined_at);
        vector_push(scratch, &variables, (Variable){variable->node, scope});
    }
    FOR_EACH(change, &notes->changes)
        vector_push(scratch, &variables.items[notes->subjects.items[change->subject].variable].history, change);
    return variables;
}

// A function lists the variables that must be named even if nothing is left of them.
static void add_retained_variables(const Module *module, const FunctionNotes *notes, Variables *variables,
                                   Arena *scratch) {
    IntegerMap is_tracked = {0};
    FOR_EACH(variable, &notes->variables)
        *integer_map_slot(scratch, &is_tracked, instance_key(variable->node, variable->inlined_at)) = true;
    FOR_EACH(scope, &notes->scopes.all) {
        Metadata retained = debug_node(module, (*scope)->node, DI_SUBPROGRAM, DI_SUBPROGRAM_RETAINED_NODES);
        Interned call = (*scope)->inlined_at;
        for (uint32_t index = 0; index < metadata_count(module, retained); index++) {
            Metadata node = metadata_operand(module, retained, index);
            if (metadata_at(module, node)->kind == DI_LOCAL_VARIABLE &&
                !(*integer_map_slot(scratch, &is_tracked, instance_key(node, call)))++)
                vector_push(scratch, variables,
                            (Variable){node, scope_of_variable(module, &notes->scopes, node, call)});
        }
    }
}

// A debugger takes an inlined call's missing variables from the abstract function, and lists them last. So one with no
// location needs an entry only as a parameter that another follows.
static void describe_variable(DebugUnit *unit, const FunctionNotes *notes, const Variable *variable) {
    Entry *parent = variable->scope->entry;
    Entry *entry = create_entry(unit->tables, variable_tag(unit->module, variable->node), NULL);
    bool is_inlined = variable->scope->inlined_at.index;
    bool is_located = describe_location(unit, entry, notes, variable->scope, &variable->history);
    bool keeps_order = entry->tag == DW_TAG_formal_parameter && parent->first_child &&
                       parent->first_child->tag == DW_TAG_formal_parameter;
    if (is_inlined && !is_located && !keeps_order) return;
    adopt_entry_first(parent, entry);
    if (is_inlined)
        add_reference(unit->tables, entry, DW_AT_abstract_origin, entry_for(unit, variable->node));
    else
        describe_node(unit, entry, variable->node);
}

// A debugger shows parameters in the order of their entries, which are made from the last to the first.
static void describe_variables(DebugUnit *unit, const FunctionNotes *notes, Arena *scratch) {
    Variables variables = tracked_variables(unit->module, notes, scratch);
    add_retained_variables(unit->module, notes, &variables, scratch);
    uint64_t *keys = NEW_UNINITIALIZED(scratch, uint64_t, variables.count);
    for (uint32_t index = 0; index < variables.count; index++)
        keys[index] = pair_key(argument_number(unit->module, variables.items[index].node) - 1, index);
    sort_keys(scratch, keys, variables.count);
    for (uint32_t index = variables.count; index--;) {
        const Variable *variable = &variables.items[(uint32_t)keys[index]];
        if (variable->scope) describe_variable(unit, notes, variable);
    }
}

Entry *describe_function(DebugUnit *unit, const FunctionNotes *notes) {
    DebugTables *tables = unit->tables;
    const DebugScope *own = notes->scopes.all.items[0];
    FOR_EACH(place, &notes->scopes.all) {
        DebugScope *scope = *place;
        bool is_call = metadata_at(unit->module, scope->node)->kind == DI_SUBPROGRAM;
        scope->entry = create_entry(tables,
                                    scope == own ? DW_TAG_subprogram
                                    : is_call    ? DW_TAG_inlined_subroutine
                                                 : DW_TAG_lexical_block,
                                    NULL);
        describe_code(tables, notes, scope);
        if (is_call && scope != own) describe_inlined_call(unit, scope);
    }
    add_expression(tables, own->entry, DW_AT_frame_base, (String){(char[]){(char)DW_OP_call_frame_cfa}, 1},
                   (StreamValue){0});
    describe_node(unit, own->entry, notes->subprogram);
    describe_variables(unit, notes, tables->arena);
    FOR_EACH(scope, &notes->scopes.all)
        adopt_entry(*scope == own ? parent_for(unit, notes->subprogram) : (*scope)->parent->entry, (*scope)->entry);
    return own->entry;
}
