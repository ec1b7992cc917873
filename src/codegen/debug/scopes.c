// Builds the tree of scopes in one walk over the notes. A change of scope costs the number of scopes that it enters and
// leaves.
#include "codegen/debug/scopes.h"

#include "ir/annotations.h"
#include "ir/debug_info.h"

Metadata enclosing_scope(const Module *module, Metadata scope) {
    Metadata outer = debug_node(module, scope, DI_LEXICAL_BLOCK, DI_LEXICAL_BLOCK_SCOPE);
    return outer.index ? outer : debug_node(module, scope, DI_FILE_SCOPE, DI_FILE_SCOPE_SCOPE);
}

// A change of file alone makes no scope.
static Metadata real_scope(const Module *module, Metadata scope) {
    for (unsigned depth = 0; depth < DEEPEST_SCOPE && metadata_at(module, scope)->kind == DI_FILE_SCOPE; depth++)
        scope = enclosing_scope(module, scope);
    return scope;
}

static DebugScope *find_scope(const Module *module, const DebugScopes *scopes, Metadata node, Interned inlined_at) {
    uint32_t number = integer_map_get(&scopes->numbers, instance_key(real_scope(module, node), inlined_at));
    return number ? scopes->all.items[number - 1] : NULL;
}

DebugScope *scope_of_variable(const Module *module, const DebugScopes *scopes, Metadata variable, Interned inlined_at) {
    Metadata node = debug_node(module, variable, DI_LOCAL_VARIABLE, DI_LOCAL_VARIABLE_SCOPE);
    return find_scope(module, scopes, node, inlined_at);
}

static DebugScope *add_scope(DebugScopes *scopes, Metadata node, Interned inlined_at, Arena *arena) {
    DebugScope *scope = NEW(arena, DebugScope);
    *scope = (DebugScope){node, inlined_at};
    vector_push(arena, &scopes->all, scope);
    *integer_map_slot(arena, &scopes->numbers, instance_key(node, inlined_at)) = scopes->all.count;
    return scope;
}

// Makes the scope and those around it that are missing. A chain that leads nowhere is taken to end in the function.
static DebugScope *scope_for(const Module *module, DebugScopes *scopes, const SourceLocation *location, Arena *arena) {
    Metadata node = location->scope;
    Interned inlined_at = location->inlined_at;
    DebugScope *innermost = NULL;
    DebugScope **link = &innermost;
    for (unsigned depth = 0; !(*link = find_scope(module, scopes, node, inlined_at)); depth++) {
        node = real_scope(module, node);
        Metadata outer = enclosing_scope(module, node);
        if (depth == DEEPEST_SCOPE ||
            (!outer.index && !(inlined_at.index && metadata_at(module, node)->kind == DI_SUBPROGRAM)))
            break;
        *link = add_scope(scopes, node, inlined_at, arena);
        link = &(*link)->parent;
        const SourceLocation *call = outer.index ? NULL : interned_data(module, inlined_at);
        node = call ? call->scope : outer;
        if (call) inlined_at = call->inlined_at;
    }
    // One that has no code yet was made just now, so the chain is a circle.
    if (!*link || !(*link)->spans.count) *link = scopes->all.items[0];
    return innermost;
}

static bool is_open(const DebugScope *scope) {
    return scope->spans.count && !vector_last(&scope->spans).end;
}

static void leave_scopes(DebugScope *scope, const DebugScope *kept, uint32_t position) {
    for (; scope != kept; scope = scope->parent) vector_last(&scope->spans).end = position;
}

void find_scopes(const Module *module, FunctionNotes *notes, Arena *arena) {
    DebugScope *current = add_scope(&notes->scopes, notes->subprogram, (Interned){0}, arena);
    vector_push(arena, &current->spans, (DebugSpan){0});
    for (uint32_t position = 1; position < notes->notes.count; position++) {
        const DebugNote *note = &notes->notes.items[position];
        if (!note->location.index || SAME(note->location, note[-1].location)) continue;
        const SourceLocation *location = interned_data(module, note->location);
        if (SAME(location->scope, current->node) && SAME(location->inlined_at, current->inlined_at)) continue;
        DebugScope *next = scope_for(module, &notes->scopes, location, arena);
        DebugScope *common = next;
        for (; !is_open(common); common = common->parent) vector_push(arena, &common->spans, (DebugSpan){position});
        leave_scopes(current, common, position);
        current = next;
    }
    leave_scopes(current, NULL, notes->notes.count);
}
