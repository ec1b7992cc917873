// Merges the patterns of a group of rules into one decision tree of nested switches.
//
// Each way of commuting a pattern is a variant: a list of tests on paths from the root. A level of the tree switches on
// one subject for the variants that test it, then falls through to the others, so no variant is written twice. Where
// the order of rules matters, a variant overtakes only those that cannot match when it does.
#include <inttypes.h>

#include "rules.h"

enum { MOST_COMMUTED = 6 };

// A value's place in a matched tree: its name is the operand positions from the root.
typedef struct Path {
    const char *name;
    const struct Path *parent;
    bool is_in_list;
} Path;

typedef struct Test {
    const char *subject;
    const char *label;       // null if the subject is a condition, to be tested at the leaf
    const Path *path;        // that a switch reads
    const struct Test *need; // must be decided first
    bool is_decided;
} Test;

typedef struct {
    const Rule *rule;
    unsigned number;
    Path *paths;             // by node
    const char **predicates; // by node
    VECTOR(Test *) tests;
} Variant;

typedef VECTOR(Variant *) VariantVector;

typedef struct {
    Buffer *out;
    RuleKind kind;
    VECTOR(const char *) declared; // the paths in scope
} Writer;

#define FORMAT(...) string_format(arena, __VA_ARGS__).data

static Test *add_test(Arena *arena, Variant *variant, Test model) {
    vector_push(arena, &variant->tests, arena_copy(arena, &model, sizeof model));
    return vector_last(&variant->tests);
}

static void add_condition(Arena *arena, Variant *variant, const char *condition) {
    add_test(arena, variant, (Test){condition});
}

static bool is_constant_pattern(const Node *node) {
    return node->kind != NODE_VALUE && node->kind != NODE_OPERATION;
}

static bool commutes(const Rule *rule, const Node *node) {
    if (node->kind != NODE_OPERATION || node->is_ordered || rule->kind >= RULE_FACT) return false;
    if (!opcode_has(node->opcode, TRAIT_COMMUTATIVE) && !is_comparison(node)) return false;
    return !is_constant_pattern(node->operands.items[0]) && !is_constant_pattern(node->operands.items[1]);
}

static const char *opcode_label(Arena *arena, const Rule *rule, const Node *node) {
    if (node->kind == NODE_OPERATION) return FORMAT("OP_%s", opcode_identifier(node->opcode));
    if (node->type->family == FAMILY_FLOAT) return "OP_FLOAT_CONSTANT";
    return builds_values(rule) ? "OP_CONSTANT: case OP_WIDE_CONSTANT" : "OP_CONSTANT";
}

static void add_type_tests(Arena *arena, Variant *variant, const Node *node, const Test *need) {
    static const char *const FAMILIES[] = {NULL, "integers", "pointers", "floats"};
    for (unsigned earlier = 0; earlier < node->number; earlier++)
        if (variant->rule->nodes.items[earlier]->implied == node->implied) return;
    const Path *path = &variant->paths[node->number];
    const TypeClass *type = node->type;
    if (type->fixed.index && !node->is_implied_fixed) {
        const char *subject =
            FORMAT(variant->rule->kind == RULE_SELECT ? "i%s->type.index" : "lane_type(i%s->type).index", path->name);
        add_test(arena, variant, (Test){subject, FORMAT("%u", type->fixed.index), path, need});
    } else if (type->source != node && !type->fixed.index) {
        add_condition(arena, variant,
                      FORMAT("SAME(i%s->type, i%s->type)", variant->paths[type->source->number].name, path->name));
    } else if (type->family != node->implied_family) {
        add_condition(arena, variant, FORMAT("type_has_%s(i%s->type)", FAMILIES[type->family], path->name));
    }
}

static void add_predicate_test(Arena *arena, Variant *variant, const Node *node, bool is_swapped, const Test *need) {
    const Path *path = &variant->paths[node->number];
    const char *subject = FORMAT("i%s->detail", path->name);
    const char *predicate = variant->predicates[node->number] =
        is_swapped ? FORMAT("swapped_predicate(%s)", subject) : subject;
    if (is_literal(node->expression)) {
        unsigned number = (unsigned)node->expression->literal;
        add_test(arena, variant,
                 (Test){subject, FORMAT("%u", is_swapped ? swapped_predicate(number) : number), path, need});
        return;
    }
    for (unsigned earlier = 0; earlier < node->number; earlier++) {
        const Node *other = variant->rule->nodes.items[earlier];
        if (is_comparison(other) && is_word(other->expression->name, node->expression->name))
            add_condition(arena, variant, FORMAT("%s == %s", variant->predicates[earlier], predicate));
    }
}

static void add_operation_conditions(Arena *arena, Variant *variant, const Node *node) {
    const Rule *rule = variant->rule;
    const char *name = variant->paths[node->number].name;
    unsigned flags = 0;
    FOR_EACH(modifier, &node->modifiers) flags |= modifier->is_optional ? 0 : modifier->flag;
    if (flags) add_condition(arena, variant, FORMAT("(i%s->flags & %u) == %u", name, flags, flags));
    if (OPCODE_INFO[node->opcode].operand_count == OPERAND_LIST)
        add_condition(arena, variant, FORMAT("i%s->high == %u", name, node->operands.count));
    if (node->is_once && node->parent) add_condition(arena, variant, FORMAT("use_count(function, v%s) == 1", name));
    // These two are not lane by lane unless the shapes agree.
    if ((node->opcode == OP_SELECT || node->opcode == OP_BITCAST) && builds_values(rule))
        add_condition(arena, variant, FORMAT("type_lanes(i%s->type) == type_lanes(i%s0->type)", name, name));
}

// `swaps` has a bit for each commuting node from `node` on, and loses those that are used.
static void add_tests(Arena *arena, Variant *variant, const Node *node, Path place, const Test *need, unsigned *swaps) {
    Path *path = &variant->paths[node->number];
    *path = place;
    if (node->original) {
        const char *other = variant->paths[node->original->number].name;
        bool is_first = strcmp(other, path->name) < 0;
        add_condition(arena, variant,
                      FORMAT("SAME(v%s, v%s)", is_first ? other : path->name, is_first ? path->name : other));
        return;
    }
    const Test *opcode = need;
    if (node->kind != NODE_VALUE)
        opcode =
            add_test(arena, variant,
                     (Test){FORMAT("i%s->opcode", path->name), opcode_label(arena, variant->rule, node), path, need});
    add_type_tests(arena, variant, node, opcode);
    if (node->kind == NODE_FLOAT)
        add_condition(arena, variant, FORMAT("is_float_literal(function, v%s, %s)", path->name, node->spelling));
    if (node->kind == NODE_NUMBER && is_literal(node->expression))
        add_condition(arena, variant,
                      FORMAT("is_literal(function, i%s, (int64_t)UINT64_C(%" PRIu64 "))", path->name,
                             (uint64_t)node->expression->literal));
    if (node->kind != NODE_OPERATION) return;
    bool is_swapped = false;
    if (commutes(variant->rule, node)) {
        is_swapped = *swaps & 1;
        *swaps >>= 1;
    }
    if (is_comparison(node)) add_predicate_test(arena, variant, node, is_swapped, opcode);
    add_operation_conditions(arena, variant, node);
    bool is_list = OPCODE_INFO[node->opcode].operand_count == OPERAND_LIST;
    for (unsigned position = 0; position < node->operands.count; position++) {
        Path below = {FORMAT("%s%u", path->name, position ^ is_swapped), path, is_list};
        add_tests(arena, variant, node->operands.items[position], below, opcode, swaps);
    }
}

static bool has_test(const Variant *variant, const Test *wanted) {
    FOR_EACH(test, &variant->tests)
        if (is_word((*test)->subject, wanted->subject) && (!wanted->label || is_word((*test)->label, wanted->label)))
            return true;
    return false;
}

// Whether `variant` can match only where `earlier`, of the same rule, has matched.
static bool is_redundant(const Variant *variant, const Variant *earlier) {
    FOR_EACH(test, &earlier->tests)
        if (!has_test(variant, *test)) return false;
    FOR_EACH(item, &variant->rule->nodes) {
        unsigned number = (*item)->number;
        bool decides = (*item)->is_guarded || ((*item)->kind != NODE_VALUE && !(*item)->operands.count) ||
                       (variant->rule->made > 1 && (*item)->kind == NODE_OPERATION);
        if (decides && !is_word(variant->paths[number].name, earlier->paths[number].name)) return false;
        if (decides && is_comparison(*item) && (*item)->is_guarded &&
            !is_word(variant->predicates[number], earlier->predicates[number]))
            return false;
    }
    return true;
}

static void add_variants(Arena *arena, VariantVector *variants, const Rule *rule, unsigned number) {
    unsigned commuting = 0;
    FOR_EACH(node, &rule->nodes) commuting += commutes(rule, *node);
    if (commuting > MOST_COMMUTED) REJECT(rule, "over %d operations commute; mark some .ordered", MOST_COMMUTED);
    uint32_t first = variants->count;
    for (unsigned choice = 0; choice < 1U << commuting; choice++) {
        Variant *variant = NEW(arena, Variant);
        *variant = (Variant){rule, number, NEW_ARRAY(arena, Path, rule->nodes.count),
                             NEW_ARRAY(arena, const char *, rule->nodes.count)};
        unsigned swaps = choice;
        add_tests(arena, variant, rule->pattern, (Path){""}, NULL, &swaps);
        bool is_needed = true;
        for (uint32_t index = first; index < variants->count; index++)
            is_needed &= !is_redundant(variant, variants->items[index]);
        if (is_needed) vector_push(arena, variants, variant);
    }
}

// Whether the caller has resolved the root's operands.
static bool has_resolved_root(RuleKind kind) {
    return kind != RULE_SELECT && kind != RULE_FACT;
}

static void declare(Writer *writer, const Path *path) {
    if (!path->parent) return;
    FOR_EACH(name, &writer->declared)
        if (is_word(*name, path->name)) return;
    declare(writer, path->parent);
    vector_push(writer->out->arena, &writer->declared, path->name);
    buffer_format(writer->out, "RULE_%s(%s, i%s, %c);\n",
                  path->is_in_list                  ? "LIST_OPERAND"
                  : path->parent->parent            ? "INNER_OPERAND"
                  : has_resolved_root(writer->kind) ? "RESOLVED_OPERAND"
                                                    : "OPERAND",
                  path->name, path->parent->name, path->name[strlen(path->name) - 1]);
}

static void write_leaf(Writer *writer, const Variant *variant) {
    Buffer *out = writer->out;
    const Rule *rule = variant->rule;
    FOR_EACH(node, &rule->nodes) declare(writer, &variant->paths[(*node)->number]);
    buffer_append_text(out, "if (");
    FOR_EACH(test, &variant->tests)
        if (!(*test)->label) buffer_format(out, "%s && ", (*test)->subject);
    buffer_format(out, "%srule%u(context, %s", builds_values(rule) ? "(result = " : "", variant->number,
                  INTERFACES[rule->kind].arguments);
    FOR_EACH(item, &rule->nodes) {
        const Node *node = *item;
        if (node->parent) buffer_format(out, ", v%s", variant->paths[node->number].name);
        if (is_comparison(node)) buffer_format(out, ", %s", variant->predicates[node->number]);
    }
    buffer_append_text(out, builds_values(rule) ? ")).index) return result;\n" : ")) return true;\n");
}

static bool is_ready(const Test *test) {
    return test->label && !test->is_decided && (!test->need || test->need->is_decided);
}

static Test *ready_test(const Variant *variant, const char *subject) {
    FOR_EACH(test, &variant->tests)
        if (is_ready(*test) && is_word((*test)->subject, subject)) return *test;
    return NULL;
}

static bool are_exclusive(const Variant *a, const Variant *b) {
    FOR_EACH(first, &a->tests)
        FOR_EACH(second, &b->tests)
            if ((*first)->label && !(*first)->is_decided && is_word((*first)->subject, (*second)->subject) &&
                !is_word((*first)->label, (*second)->label))
                return true;
    return false;
}

static bool keeps_order(RuleKind kind) {
    return kind != RULE_COMBINE && kind != RULE_TRIM && kind != RULE_FACT;
}

// The switch that most variants share. It is one of the first variant's if order matters. Null for a leaf.
static const Test *choose_switch(const Writer *writer, VariantVector variants) {
    const Test *best = NULL;
    unsigned best_count = 0;
    for (uint32_t index = 0; index < (keeps_order(writer->kind) ? 1 : variants.count); index++) {
        FOR_EACH(test, &variants.items[index]->tests) {
            if (!is_ready(*test) || (best && is_word(best->subject, (*test)->subject))) continue;
            unsigned count = 0;
            FOR_EACH(variant, &variants) count += ready_test(*variant, (*test)->subject) != NULL;
            if (count > best_count) best = *test, best_count = count;
        }
    }
    return best;
}

static void write_tree(Writer *writer, VariantVector variants);

static void write_cases(Writer *writer, VariantVector group, const char *subject) {
    Arena *arena = writer->out->arena;
    buffer_format(writer->out, "switch (%s) {\n", subject);
    FOR_EACH(leader, &group) {
        const Test *first = ready_test(*leader, subject);
        if (!first) continue;
        VariantVector members = {0};
        FOR_EACH(variant, &group) {
            Test *test = ready_test(*variant, subject);
            if (!test || !is_word(test->label, first->label)) continue;
            test->is_decided = true;
            vector_push(arena, &members, *variant);
        }
        buffer_format(writer->out, "case %s: {\n", first->label);
        uint32_t scope = writer->declared.count;
        write_tree(writer, members);
        writer->declared.count = scope;
        buffer_append_text(writer->out, "} break;\n");
    }
    buffer_append_text(writer->out, "}\n");
}

static void write_tree(Writer *writer, VariantVector variants) {
    Arena *arena = writer->out->arena;
    while (variants.count) {
        const Test *chosen = choose_switch(writer, variants);
        if (!chosen) {
            write_leaf(writer, variants.items[0]);
            variants.items++;
            variants.count--;
            continue;
        }
        VariantVector group = {0};
        VariantVector rest = {0};
        FOR_EACH(variant, &variants) {
            bool joins = ready_test(*variant, chosen->subject);
            if (keeps_order(writer->kind))
                FOR_EACH(passed, &rest) joins = joins && are_exclusive(*variant, *passed);
            vector_push(arena, joins ? &group : &rest, *variant);
        }
        declare(writer, chosen->path);
        write_cases(writer, group, chosen->subject);
        variants = rest;
    }
}

static const char *matcher_name(const Rule *rule) {
    return *rule->group && rule->kind == RULE_SELECT ? rule->group : RULE_KIND_NAMES[rule->kind];
}

static void write_head(Buffer *out, const Rule *rule, const char *name) {
    const Interface *interface = &INTERFACES[rule->kind];
    buffer_format(out, "static %s %s_by_rules(%s *context, %s) {\n", interface->result, name, interface->context,
                  interface->parameters);
    buffer_append_text(out, "Function *function = context->function;\nValue result;\n");
    buffer_append_text(out, rule->kind == RULE_SELECT
                                ? "Value v = value0;\nconst Instruction *i = instruction_of(function, v);\n"
                                : "const Instruction *i = root;\n");
}

// Each root opcode has a function of its own, so that none has a large frame to set up.
static void write_matcher(Buffer *out, const Rule *model, VariantVector variants) {
    Arena *arena = out->arena;
    const Interface *interface = &INTERFACES[model->kind];
    const char *name = matcher_name(model);
    Buffer cases = {.arena = arena};
    FOR_EACH(leader, &variants) {
        if ((*leader)->rule->pattern->kind == NODE_VALUE || (*leader)->tests.items[0]->is_decided) continue;
        const char *label = (*leader)->tests.items[0]->label;
        VariantVector members = {0};
        FOR_EACH(variant, &variants) {
            if ((*variant)->rule->pattern->kind == NODE_VALUE || !is_word((*variant)->tests.items[0]->label, label))
                continue;
            (*variant)->tests.items[0]->is_decided = true;
            vector_push(arena, &members, *variant);
        }
        buffer_append_text(out, "__attribute__((noinline)) ");
        write_head(out, model, FORMAT("%s_%s", name, label));
        write_tree(&(Writer){out, model->kind}, members);
        buffer_format(out, "return %s;\n}\n\n", interface->failure);
        buffer_format(&cases,
                      builds_values(model) ? "case %s: return %s_%s_by_rules(context, %s);\n"
                                           : "case %s: if (%s_%s_by_rules(context, %s)) return true; break;\n",
                      label, name, label, interface->arguments);
    }
    write_head(out, model, name);
    buffer_format(out, "switch (i->opcode) {\n%.*s}\n", STRING_ARGUMENTS(buffer_string(&cases)));
    VariantVector fallbacks = {0};
    FOR_EACH(variant, &variants)
        if ((*variant)->rule->pattern->kind == NODE_VALUE) vector_push(arena, &fallbacks, *variant);
    write_tree(&(Writer){out, model->kind}, fallbacks);
    buffer_format(out, "return %s;\n}\n\n", interface->failure);
}

void write_matchers(Buffer *out, RuleVector rules) {
    bool *is_written = NEW_ARRAY(out->arena, bool, rules.count);
    for (uint32_t first = 0; first < rules.count; first++) {
        if (is_written[first]) continue;
        VariantVector variants = {0};
        for (uint32_t number = first; number < rules.count; number++) {
            if (!is_word(matcher_name(rules.items[number]), matcher_name(rules.items[first]))) continue;
            is_written[number] = true;
            add_variants(out->arena, &variants, rules.items[number], number);
            write_rule_function(out, rules.items[number], number);
        }
        write_matcher(out, rules.items[first], variants);
    }
}
