// Writes the C function that finishes one rule once its shape has matched: it tests the guard and the cost, then acts.
// It receives each matched value as `valueN`, by the node's number.
#include "action.h"

#include <stdlib.h>

const Interface INTERFACES[RULE_KIND_COUNT] = {
    [RULE_COMBINE] = {"Value", "Builder", "NO_VALUE", "const Instruction *root", "root"},
    [RULE_TRIM] = {"Value", "Builder", "NO_VALUE", "const Instruction *root, uint64_t the_demanded",
                   "root, the_demanded"},
    [RULE_EXPAND] = {"Value", "Builder", "NO_VALUE", "const Instruction *root", "root"},
    [RULE_SELECT] = {"bool", "Selector", "false", "Value value0", "value0"},
    [RULE_FACT] = {"bool", "FactQuery", "false", "const Instruction *root, Facts *facts", "root, facts"},
    [RULE_DEMAND] = {"bool", "Builder", "false", "const Instruction *root, uint64_t the_demanded, uint64_t *demands",
                     "root, the_demanded, demands"},
};

static void write_type(Buffer *out, const Rule *rule, const TypeClass *type) {
    unsigned number = type->number;
    unsigned base = rule->width_node->type->number;
    const char *scaled = string_format(out->arena, "width%u %c 2", base, type->scale == SCALE_DOUBLED ? '*' : '/').data;
    if (type->scale)
        REQUIRE(out, rule, type->scale == SCALE_HALVED ? "width%u %% 2 == 0" : "width%u <= MAXIMUM_INTEGER_WIDTH / 2",
                base);
    buffer_format(out, "Type type%u = ", number);
    if (type->source) {
        write_node_instruction(out, type->source);
        buffer_append_text(out, "->type;\n");
    } else if (type->scale) {
        buffer_format(out, "type_with_lane(root->type, integer_type(%s));\n", scaled);
    } else {
        buffer_format(out, "type_with_lane(root->type, (Type){%u});\n", type->fixed.index);
    }
    if (type->fixed.index)
        buffer_format(out, "unsigned width%u = %u;\n", number, type_width(type->fixed));
    else if (type->family == FAMILY_INTEGER || type->family == FAMILY_FLOAT || rule->kind == RULE_SELECT)
        buffer_format(out, "unsigned width%u = type_width(type%u);\n", number, number);
    else
        buffer_format(out, "unsigned width%u = rule_width(function, type%u);\n", number, number);
    if (type->is_narrow) REQUIRE(out, rule, "width%u <= 64", number);
    if (type->scale && type->source) REQUIRE(out, rule, "width%u == %s", number, scaled);
}

static void write_optional_flags(Buffer *out, const Rule *rule) {
    unsigned declared = 0;
    FOR_EACH(node, &rule->nodes) {
        FOR_EACH(modifier, &(*node)->modifiers) {
            if (!modifier->is_optional) continue;
            unsigned bit = 1U << (bit_length(modifier->flag) - 1);
            buffer_format(out, declared & bit ? "the_%s &= (" : "bool the_%s = (", modifier->name);
            declared |= bit;
            write_node_instruction(out, *node);
            buffer_format(out, "->flags & %u) != 0;\n", bit);
        }
    }
}

static bool needs_use_counts(const Rule *rule) {
    bool has_once = false;
    FOR_EACH(node, &rule->nodes) has_once |= (*node)->is_once;
    return has_once || rule->made > 1 || rule->asks_facts || is_word(rule->group, "grow");
}

static void write_phase(Buffer *out, const Rule *rule) {
    if (rule->kind == RULE_TRIM && rule->made) REQUIRE(out, rule, "context->is_combining");
    if (rule->kind != RULE_COMBINE) return;
    if (needs_use_counts(rule)) REQUIRE(out, rule, "context->is_combining");
    if (is_word(rule->group, "early") || is_word(rule->group, "late"))
        REQUIRE(out, rule, "%sfunction->is_legalized", is_word(rule->group, "early") ? "!" : "");
    else if (*rule->group && !is_word(rule->group, "grow"))
        REJECT(rule, "there is no kind combine.%s", rule->group);
}

// Writes a sum of the instructions at and below `node` that die with their user, and returns how many may.
static unsigned write_deaths(Buffer *out, const Rule *rule, const Node *node) {
    unsigned count = 1;
    buffer_append_text(out, "1");
    FOR_EACH(item, &node->operands) {
        if ((*item)->kind != NODE_OPERATION || (*item)->is_kept) continue;
        unsigned uses = 1;
        FOR_EACH(other, &rule->nodes) uses += (*other)->original == *item;
        buffer_format(out, " + (use_count(function, value%u) == %u ? ", (*item)->number, uses);
        count += write_deaths(out, rule, *item);
        buffer_append_text(out, " : 0)");
    }
    return count;
}

static void write_cost(Buffer *out, const Rule *rule) {
    if (rule->kind > RULE_TRIM || rule->made <= 1 || is_word(rule->group, "grow")) return;
    begin_requirement(out);
    if (write_deaths(out, rule, rule->pattern) < rule->made) REJECT(rule, "it always adds instructions");
    buffer_format(out, " >= %u", rule->made);
    end_requirement(out, rule);
}

static void write_definition(Buffer *out, const Rule *rule, const Node *step);

// Facts and the values of `let` are fetched just before the first expression that needs them, since most guards fail.
static void fetch_inputs(Buffer *out, const Rule *rule, const Expression *expression) {
    FOR_EACH(argument, &expression->arguments) fetch_inputs(out, rule, *argument);
    FOR_EACH(let, &rule->lets) {
        if (expression->node != *let || (*let)->is_fetched) continue;
        (*let)->is_fetched = true;
        fetch_inputs(out, rule, (*let)->expression);
        write_definition(out, rule, *let);
    }
    if (!expression->builtin || !strstr(expression->builtin->code, "$f")) return;
    Node *node = rule->nodes.items[expression->arguments.items[0]->node->number];
    if (!node->is_fetched)
        buffer_format(out, "const Facts facts%u = RULE_FACTS(context, value%u);\n", node->number, node->number);
    node->is_fetched = true;
}

static void fetch_step_inputs(Buffer *out, const Rule *rule, const Node *node) {
    if (node->expression) fetch_inputs(out, rule, node->expression);
    FOR_EACH(modifier, &node->modifiers)
        if (modifier->condition) fetch_inputs(out, rule, modifier->condition);
    FOR_EACH(input, &node->operands) fetch_step_inputs(out, rule, *input);
}

static void write_conjuncts(Buffer *out, const Rule *rule, const Expression *condition) {
    if (is_word(condition->name, "&&")) {
        FOR_EACH(part, &condition->arguments) write_conjuncts(out, rule, *part);
        return;
    }
    fetch_inputs(out, rule, condition);
    begin_requirement(out);
    write_expression(out, rule, condition);
    end_requirement(out, rule);
}

static void write_guard(Buffer *out, const Rule *rule) {
    FOR_EACH(item, &rule->nodes) {
        const Node *node = *item;
        if (node->kind != NODE_NUMBER || is_literal(node->expression)) continue;
        begin_requirement(out);
        buffer_format(out, "constant_bits(function, value%u) == rule_wrap(", node->number);
        write_expression(out, rule, node->expression);
        buffer_format(out, ", width%u)", node->type->number);
        end_requirement(out, rule);
    }
    if (rule->guard) write_conjuncts(out, rule, rule->guard);
    FOR_EACH(step, &rule->steps) fetch_step_inputs(out, rule, *step);
}

typedef VECTOR(const char *) NameVector;

static void write_machine_operand(Buffer *out, const Rule *rule, const Node *node, NameVector *temporaries) {
    if (node->kind == NODE_TEMPORARY) {
        uint32_t number = 0;
        while (number < temporaries->count && !is_word(temporaries->items[number], node->name)) number++;
        buffer_format(out, "{RULE_%sTEMPORARY, %u}, ", number == temporaries->count ? "NEW_" : "", number);
        if (number == temporaries->count) vector_push(out->arena, temporaries, node->name);
    } else if (!node->expression) {
        buffer_format(out, "{RULE_RESULT, %ld}, ", strtol(node->name + strlen("out"), NULL, 10));
    } else {
        bool is_value = node->expression->sort == SORT_VALUE;
        buffer_append_text(out, is_value ? "{RULE_VALUE, " : "{RULE_NUMBER, (int64_t)");
        write_expression(out, rule, node->expression);
        buffer_append_text(out, is_value ? ".index}, " : "}, ");
    }
}

static void write_machine_step(Buffer *out, const Rule *rule, const Node *step, NameVector *temporaries) {
    buffer_format(out, "emit_step(context, value0, RULE_OPCODE(%s), 0", step->spelling);
    FOR_EACH(modifier, &step->modifiers) {
        buffer_format(out, " | RULE_MODIFIER_%s", modifier->name);
        if (!modifier->condition) continue;
        buffer_append_byte(out, '(');
        write_expression(out, rule, modifier->condition);
        buffer_append_byte(out, ')');
    }
    buffer_append_text(out, step->operands.count ? ", (const RuleOperand[]){" : ", NULL");
    FOR_EACH(input, &step->operands) write_machine_operand(out, rule, *input, temporaries);
    buffer_format(out, "%s, %u);\n", step->operands.count ? "}" : "", step->operands.count);
}

// A step `name = expression` defines a variable. Some names are the rule's results.
static void write_definition(Buffer *out, const Rule *rule, const Node *step) {
    static const char *const FACTS[] = {"zeros", "ones", "lowest", "highest", "signed_lowest", "signed_highest"};
    buffer_format(out, "uint64_t the_%s = ", step->name);
    write_expression(out, rule, step->expression);
    buffer_append_text(out, ";\n");
    for (unsigned index = 0; rule->kind == RULE_FACT && index < COUNT_OF(FACTS); index++)
        if (is_word(step->name, FACTS[index]))
            buffer_format(out, "learn_%s(facts, the_%s, width0);\n", step->name, step->name);
    for (unsigned position = 0; rule->kind == RULE_DEMAND && position < rule->pattern->operands.count; position++)
        if (is_word(rule->pattern->operands.items[position]->name, step->name))
            buffer_format(out, "demands[%u] = the_%s;\n", position, step->name);
}

static void write_steps(Buffer *out, const Rule *rule) {
    FOR_EACH(node, &rule->nodes)
        if (rule->kind == RULE_SELECT && (*node)->parent && (*node)->operands.count)
            REQUIRE(out, rule, "can_fold(context, value%u)", (*node)->number);
    NameVector temporaries = {0};
    FOR_EACH(item, &rule->steps) {
        const Node *step = *item;
        if (step->kind == NODE_MACHINE) {
            write_machine_step(out, rule, step, &temporaries);
        } else if (step->name) {
            write_definition(out, rule, step);
        } else {
            if (step->expression->kind != EXPRESSION_CALL || step->expression->builtin)
                REJECT(rule, "a step does nothing");
            write_foreign_call(out, rule, step->expression);
            buffer_append_text(out, ";\n");
        }
    }
    // Every fact that applies is wanted, so matching goes on.
    buffer_append_text(out, rule->kind == RULE_FACT ? "return false;\n" : "return true;\n");
}

void write_rule_function(Buffer *out, const Rule *rule, unsigned number) {
    const Interface *interface = &INTERFACES[rule->kind];
    buffer_format(out, "// %s, from %s:%u\n", rule->name, rule->file, rule->position.line);
    // Only the shallow rules are tried often.
    if (rule->nodes.count > rule->pattern->operands.count + 1)
        buffer_append_text(out, "__attribute__((noinline, cold)) ");
    buffer_format(out, "static %s rule%u(%s *context, %s", interface->result, number, interface->context,
                  interface->parameters);
    FOR_EACH(node, &rule->nodes) {
        if ((*node)->parent) buffer_format(out, ", Value value%u", (*node)->number);
        if (is_comparison(*node)) buffer_format(out, ", uint64_t predicate%u", (*node)->number);
    }
    buffer_append_text(out, ") {\nFunction *function = context->function;\n");
    if (rule->kind == RULE_SELECT)
        buffer_append_text(out, "const Instruction *root = instruction_of(function, value0);\n");
    write_phase(out, rule);
    FOR_EACH(type, &rule->types)
        if (!(*type)->scale) write_type(out, rule, *type);
    FOR_EACH(type, &rule->types)
        if ((*type)->scale) write_type(out, rule, *type);
    write_optional_flags(out, rule);
    write_cost(out, rule);
    write_guard(out, rule);
    if (builds_values(rule))
        write_rewrite(out, rule);
    else
        write_steps(out, rule);
    buffer_append_text(out, "}\n\n");
}
