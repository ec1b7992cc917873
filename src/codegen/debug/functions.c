// Describes a function: the tree of its blocks and inlined calls, with the code and the variables of each. The tree
// follows from the locations of the notes, at a cost of its depth for each.
#include "base/sort.h"
#include "codegen/debug/unit.h"
#include "ir/annotations.h"
#include "obj/dwarf.h"

typedef struct {
    uint32_t first, end; // notes
} Span;

typedef struct Scope {
    Metadata node;
    Interned inlined_at;
    struct Scope *parent;
    VECTOR(Span) spans;
    Entry *entry;
} Scope;

typedef struct {
    Metadata node;
    Interned inlined_at;
    VariableHistory history;
} Variable;

typedef struct {
    DebugUnit *unit;
    Arena *arena;
    const FunctionNotes *notes;
    VECTOR(Scope *) scopes; // the function's own first
    VECTOR(Variable) variables;
    IntegerMap scope_numbers, variable_numbers;
} Describer;

static uint64_t key_of(Metadata node, Interned inlined_at) {
    return (uint64_t)inlined_at.index << 32 | node.index;
}

// A change of file alone makes no scope.
static Metadata real_scope(const Module *module, Metadata scope) {
    for (unsigned depth = 0; depth < DEEPEST_SCOPE && metadata_at(module, scope)->kind == DI_FILE_SCOPE; depth++)
        scope = enclosing_scope(module, scope);
    return scope;
}

static Scope *find_scope(const Describer *describer, Metadata node, Interned inlined_at) {
    uint32_t number =
        integer_map_get(&describer->scope_numbers, key_of(real_scope(describer->unit->module, node), inlined_at));
    return number ? describer->scopes.items[number - 1] : NULL;
}

static Scope *add_scope(Describer *describer, Metadata node, Interned inlined_at) {
    Scope *scope = NEW(describer->arena, Scope);
    *scope = (Scope){node, inlined_at};
    vector_push(describer->arena, &describer->scopes, scope);
    *integer_map_slot(describer->arena, &describer->scope_numbers, key_of(node, inlined_at)) = describer->scopes.count;
    return scope;
}

// Makes the scope and those around it that are missing. A chain that leads nowhere is taken to end in the function.
static Scope *scope_for(Describer *describer, Metadata node, Interned inlined_at) {
    const Module *module = describer->unit->module;
    uint32_t known = describer->scopes.count;
    Scope *innermost = NULL;
    Scope **link = &innermost;
    for (unsigned depth = 0; !(*link = find_scope(describer, node, inlined_at)); depth++) {
        node = real_scope(module, node);
        Metadata outer = enclosing_scope(module, node);
        if (depth == DEEPEST_SCOPE ||
            (!outer.index && !(inlined_at.index && metadata_at(module, node)->kind == DI_SUBPROGRAM)))
            break;
        *link = add_scope(describer, node, inlined_at);
        link = &(*link)->parent;
        const SourceLocation *call = outer.index ? NULL : interned_data(module, inlined_at);
        node = call ? call->scope : outer;
        if (call) inlined_at = call->inlined_at;
    }
    if (!*link || integer_map_get(&describer->scope_numbers, key_of((*link)->node, (*link)->inlined_at)) > known)
        *link = describer->scopes.items[0];
    return innermost;
}

static void find_spans(Describer *describer) {
    const FunctionNotes *notes = describer->notes;
    Scope *current = add_scope(describer, notes->subprogram, (Interned){0});
    for (uint32_t index = 0; index < notes->notes.count; index++) {
        Interned place = notes->notes.items[index].location;
        const SourceLocation *location = place.index ? interned_data(describer->unit->module, place) : NULL;
        if (location) current = scope_for(describer, location->scope, location->inlined_at);
        for (Scope *scope = current; scope; scope = scope->parent) {
            if (scope->spans.count && vector_last(&scope->spans).end == index)
                vector_last(&scope->spans).end++;
            else
                vector_push(describer->arena, &scope->spans, (Span){index, index + 1});
        }
    }
}

static void describe_code(const Describer *describer, const Scope *scope) {
    DebugTables *tables = describer->unit->tables;
    const StreamValue *addresses = describer->notes->addresses;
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

static void describe_call(const Describer *describer, const Scope *scope) {
    DebugUnit *unit = describer->unit;
    const SourceLocation *call = interned_data(unit->module, scope->inlined_at);
    add_reference(unit->tables, scope->entry, DW_AT_abstract_origin, entry_for(unit, scope->node));
    add_unsigned(unit->tables, scope->entry, DW_AT_call_file,
                 debug_file_number(unit->tables->writer, file_of_scope(unit->module, call->scope)));
    add_unsigned(unit->tables, scope->entry, DW_AT_call_line, call->line);
    add_unsigned(unit->tables, scope->entry, DW_AT_call_column, call->column);
}

static Variable *variable_for(Describer *describer, Metadata node, Interned inlined_at) {
    uint32_t *number = integer_map_slot(describer->arena, &describer->variable_numbers, key_of(node, inlined_at));
    if (!*number) {
        vector_push(describer->arena, &describer->variables, (Variable){node, inlined_at});
        *number = describer->variables.count;
    }
    return &describer->variables.items[*number - 1];
}

static VariableHistory *history_of(Describer *describer, uint32_t subject) {
    const DebugSubject *piece = &describer->notes->variables.subjects.items[subject];
    return &variable_for(describer, piece->variable, piece->inlined_at)->history;
}

// A function lists the variables that must be named even if nothing is left of them, with its parameters in order.
static void collect_variables(Describer *describer) {
    const Module *module = describer->unit->module;
    FOR_EACH(scope, &describer->scopes) {
        Metadata retained = debug_node(module, (*scope)->node, DI_SUBPROGRAM, DI_SUBPROGRAM_RETAINED_NODES);
        for (uint32_t index = 0; index < metadata_count(module, retained); index++) {
            Metadata node = metadata_operand(module, retained, index);
            if (metadata_at(module, node)->kind == DI_LOCAL_VARIABLE)
                variable_for(describer, node, (*scope)->inlined_at);
        }
    }
    const FunctionNotes *notes = describer->notes;
    for (uint32_t subject = 0; subject < notes->variables.subjects.count; subject++) history_of(describer, subject);
    FOR_EACH(home, &notes->variables.homes) {
        VariableHistory *history = history_of(describer, home->subject);
        vector_push(describer->arena, &history->homes, home);
    }
    FOR_EACH(change, &notes->changes) {
        VariableHistory *history = history_of(describer, change->subject);
        vector_push(describer->arena, &history->changes, change);
    }
}

static uint64_t argument_number(const Describer *describer, const Variable *variable) {
    return debug_number(describer->unit->module, variable->node, DI_LOCAL_VARIABLE, DI_LOCAL_VARIABLE_ARGUMENT);
}

static void describe_variable(const Describer *describer, const Variable *variable) {
    DebugUnit *unit = describer->unit;
    const Scope *scope =
        find_scope(describer, debug_node(unit->module, variable->node, DI_LOCAL_VARIABLE, DI_LOCAL_VARIABLE_SCOPE),
                   variable->inlined_at);
    if (!scope) return;
    Entry *entry = create_entry(unit->tables, variable_tag(unit->module, variable->node), scope->entry);
    if (variable->inlined_at.index)
        add_reference(unit->tables, entry, DW_AT_abstract_origin, entry_for(unit, variable->node));
    else
        describe_node(unit, entry, variable->node);
    describe_location(unit, entry, describer->notes, &variable->history);
}

// A debugger shows parameters in the order of their entries.
static void describe_variables(Describer *describer) {
    collect_variables(describer);
    uint32_t count = describer->variables.count;
    uint64_t *keys = NEW_UNINITIALIZED(describer->arena, uint64_t, count);
    for (uint32_t index = 0; index < count; index++)
        keys[index] =
            (uint64_t)(uint32_t)(argument_number(describer, &describer->variables.items[index]) - 1) << 32 | index;
    sort_keys(describer->arena, keys, count);
    for (uint32_t index = 0; index < count; index++)
        describe_variable(describer, &describer->variables.items[(uint32_t)keys[index]]);
}

Entry *describe_function(DebugUnit *unit, const FunctionNotes *notes) {
    DebugTables *tables = unit->tables;
    Describer describer = {unit, tables->arena, notes};
    find_spans(&describer);
    Scope *own = describer.scopes.items[0];
    FOR_EACH(place, &describer.scopes) {
        Scope *scope = *place;
        bool is_call = metadata_at(unit->module, scope->node)->kind == DI_SUBPROGRAM;
        scope->entry = create_entry(tables,
                                    scope == own ? DW_TAG_subprogram
                                    : is_call    ? DW_TAG_inlined_subroutine
                                                 : DW_TAG_lexical_block,
                                    NULL);
        describe_code(&describer, scope);
        if (is_call && scope != own) describe_call(&describer, scope);
    }
    add_expression(tables, own->entry, DW_AT_frame_base, (String){(char[]){(char)DW_OP_call_frame_cfa}, 1},
                   (StreamValue){0});
    describe_node(unit, own->entry, notes->subprogram);
    describe_variables(&describer);
    FOR_EACH(scope, &describer.scopes)
        adopt_entry(*scope == own ? parent_for(unit, notes->subprogram) : (*scope)->parent->entry, (*scope)->entry);
    return own->entry;
}
