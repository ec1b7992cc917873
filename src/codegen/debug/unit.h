// One compile unit while its entries are made. Each unit describes for itself all that it refers to.
#pragma once

#include "codegen/debug/entries.h"
#include "ir/debug_info.h"

typedef struct {
    Metadata node;
    Entry *entry;
} DescribedNode;

typedef struct {
    DebugTables *tables;
    const Module *module;
    Entry *root;
    bool has_types;     // it is more than a line table
    IntegerMap numbers; // by node: one more than its place in `described`
    VECTOR(DescribedNode) described;
    uint32_t completed;    // how many of those have their attributes
    Buffer expressions[2]; // for describe_location to reuse
} DebugUnit;

// The entry for a type, a namespace, a declaration, or the abstract form of an inlined function or of its variable.
// Null for a node that has none. It is filled in by complete_entries, so nothing here recurses.
Entry *entry_for(DebugUnit *unit, Metadata node);
void complete_entries(DebugUnit *unit);

// Adds the attributes that follow from the fields of a node, such as its name, line and type.
void describe_node(DebugUnit *unit, Entry *entry, Metadata node);

// The entry that a function or a global variable with this node belongs in.
Entry *parent_for(DebugUnit *unit, Metadata node);

unsigned variable_tag(const Module *module, Metadata variable);

// The scope around a block; none for a function.
Metadata enclosing_scope(const Module *module, Metadata scope);

// Adds a function with its blocks, inlined calls and variables.
Entry *describe_function(DebugUnit *unit, const FunctionNotes *notes);

// All that is known of the places of one variable, with its pieces mixed.
typedef struct {
    VECTOR(const DebugChange *) changes;
    VECTOR(const DebugHome *) homes;
} VariableHistory;

// Adds DW_AT_location, unless nothing is known.
void describe_location(DebugUnit *unit, Entry *entry, const FunctionNotes *notes, const VariableHistory *history);

// Scopes are followed this far, which only malformed input reaches.
enum { DEEPEST_SCOPE = 2000 };
