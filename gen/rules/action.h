// What the files that write a rule's function share.
#pragma once

#include "rules.h"

static inline void write_node_instruction(Buffer *out, const Node *node) {
    if (node->parent)
        buffer_format(out, "instruction_of(function, value%u)", node->number);
    else
        buffer_append_text(out, "root");
}

static inline void begin_requirement(Buffer *out) {
    buffer_append_text(out, "if (!(");
}

static inline void end_requirement(Buffer *out, const Rule *rule) {
    buffer_format(out, ")) return %s;\n", INTERFACES[rule->kind].failure);
}

// Writes a test that gives up on the rule unless the condition, a format and its arguments, holds.
#define REQUIRE(out, rule, ...) (begin_requirement(out), buffer_format(out, __VA_ARGS__), end_requirement(out, rule))

// For a rule whose result is IR: writes its table of steps, and the call of apply_rule.
void write_rewrite(Buffer *out, const Rule *rule);
