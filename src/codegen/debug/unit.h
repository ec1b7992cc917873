// One compile unit while its entries are made. Each unit describes for itself all that it refers to.
#pragma once

#include "codegen/debug/entries.h"
#include "codegen/debug/scopes.h"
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
    Buffer expressions[2]; // for locations.c to reuse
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

// Adds a function with its blocks, inlined calls and variables.
Entry *describe_function(DebugUnit *unit, const FunctionNotes *notes);

typedef VECTOR(const FunctionNotes *) NotesVector;

// Adds the call sites of the unit's functions, once those are described.
void describe_calls(DebugUnit *unit, const NotesVector *functions);

// The changes of one variable, with its pieces mixed.
typedef VECTOR(const DebugChange *) DebugHistory;

// Adds DW_AT_location, or returns false if nothing is known within the scope.
bool describe_location(DebugUnit *unit, Entry *entry, const FunctionNotes *notes, const DebugScope *scope,
                       const DebugHistory *history);

// These add an attribute that names a place, or that computes the value in it.
void add_place(DebugUnit *unit, Entry *entry, unsigned name, const FunctionNotes *notes, Where where);
void add_value(DebugUnit *unit, Entry *entry, unsigned name, const FunctionNotes *notes, Where where);
