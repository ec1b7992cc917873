// Writes the C function that finishes one rule once its shape has matched: it tests the guard and the cost, then acts.
// It receives each matched value as `valueN`, by the node's number.
#include <stdlib.h>

#include "opt/combine/rule_step.h"
#include "rules.h"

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

// The arguments of apply_rule, as they are collected.
typedef struct {
    const Rule *rule;
    Buffer steps, numbers;
    const Node **inputs;
    unsigned *slots; // by the rule's step
    unsigned step_count, input_count, number_count;
} Plan;

static void write_node_instruction(Buffer *out, const Node *node) {
    if (node->parent)
        buffer_format(out, "instruction_of(function, value%u)", node->number);
    else
        buffer_append_text(out, "root");
}

static void begin_requirement(Buffer *out) {
    buffer_append_text(out, "if (!(");
}

static void end_requirement(Buffer *out, const Rule *rule) {
    buffer_format(out, ")) return %s;\n", INTERFACES[rule->kind].failure);
}

#define REQUIRE(out, rule, ...) (begin_requirement(out), buffer_format(out, __VA_ARGS__), end_requirement(out, rule))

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

static bool is_float_operation(const Node *node) {
    return node->kind == NODE_OPERATION && node->opcode >= OP_FADD && node->opcode < OP_TRUNC;
}

// The detail in the low byte, and the flags above it.
static void write_detail_and_flags(Buffer *out, const Rule *rule, const Node *node) {
    if (node->expression) write_expression(out, rule, node->expression);
    buffer_append_text(out, node->expression ? " | (0" : "(0");
    FOR_EACH(modifier, &node->modifiers) {
        buffer_format(out, " | %u", modifier->flag);
        if (!modifier->condition) continue;
        buffer_append_text(out, " * !!");
        write_expression(out, rule, modifier->condition);
    }
    const char *joint = " | (";
    FOR_EACH(matched, &rule->nodes) {
        bool are_selects = node->opcode == OP_SELECT && (*matched)->opcode == OP_SELECT;
        if (are_selects)
            buffer_append_text(out, " | (FLAG_UNPREDICTABLE & ");
        else if (is_float_operation(node) && (is_float_operation(*matched) || (*matched)->opcode == OP_FPTRUNC))
            buffer_append_text(out, joint), joint = " & ";
        else
            continue;
        write_node_instruction(out, *matched);
        buffer_append_text(out, are_selects ? "->flags)" : "->flags");
    }
    buffer_append_text(out, joint[1] == '&' ? ")) << 8" : ") << 8");
}

// The position of a matched value among those given to apply_rule.
static unsigned input_position(Plan *plan, const Node *node) {
    for (unsigned position = 0; position < plan->input_count; position++)
        if (plan->inputs[position] == node) return position;
    plan->inputs[plan->input_count] = node;
    return plan->input_count++;
}

static unsigned add_step(Plan *plan, const char *opcode, const Node *node, const char *argument,
                         const unsigned *operands) {
    const TypeClass *type = node->type;
    const char *source = type->fixed.index                     ? "FIXED"
                         : type->source == plan->rule->pattern ? "ROOT"
                         : type->source                        ? "VALUE"
                         : type->scale == SCALE_DOUBLED        ? "DOUBLED"
                                                               : "HALVED";
    const Node *measured = type->source ? type->source : plan->rule->width_node;
    unsigned detail = type->fixed.index;
    if (!detail && measured->parent && !is_word(opcode, "FORWARD")) detail = input_position(plan, measured);
    buffer_format(&plan->steps, "{OP_%s, {%u, %u, %u}, STEP_TYPE_%s, %s, %u}, ", opcode, operands[0], operands[1],
                  operands[2], source, argument, detail);
    return ++plan->step_count;
}

static bool has_fixed_number(const Node *node) {
    if (node->kind == NODE_FLOAT || is_float_operation(node) || node->opcode == OP_SELECT) return false;
    FOR_EACH(modifier, &node->modifiers)
        if (modifier->condition) return false;
    return !node->expression ||
           (is_literal(node->expression) && node->expression->literal == (int16_t)node->expression->literal);
}

// The fields `is_computed` and `argument` of the step for a constant or an instruction.
static const char *plan_number(Plan *plan, const Node *node) {
    Buffer number = {.arena = plan->steps.arena};
    if (node->kind == NODE_FLOAT)
        buffer_format(&number, "float_bits(type%u, %s)", node->type->number, node->spelling);
    else if (node->kind == NODE_NUMBER)
        write_expression(&number, plan->rule, node->expression);
    else
        write_detail_and_flags(&number, plan->rule, node);
    if (has_fixed_number(node))
        return string_format(number.arena, "false, (int16_t)(%.*s)", STRING_ARGUMENTS(buffer_string(&number))).data;
    buffer_format(&plan->numbers, "%.*s, ", STRING_ARGUMENTS(buffer_string(&number)));
    return string_format(number.arena, "true, %u", plan->number_count++).data;
}

static void require_valid_types(Buffer *out, const Rule *rule, const Node *node) {
    unsigned number = node->type->number;
    Opcode opcode = node->opcode;
    if (node->kind == NODE_FLOAT) REQUIRE(out, rule, "is_evaluable_float(type%u)", number);
    if (opcode >= OP_TRUNC && opcode <= OP_FPEXT)
        REQUIRE(out, rule, "width%u %s width%u", number,
                opcode == OP_TRUNC || opcode == OP_FPTRUNC ? "<=" : ">=", node->operands.items[0]->type->number);
    if (opcode == OP_BSWAP) REQUIRE(out, rule, "width%u %% 16 == 0", number);
    if (opcode == OP_SCMP || opcode == OP_UCMP) REQUIRE(out, rule, "width%u > 1", number);
}

// Returns the node's slot: its step's position, from 1.
static unsigned plan_node(Plan *plan, Buffer *out, const Node *node) {
    const Rule *rule = plan->rule;
    unsigned operands[3] = {0};
    if (node->original) {
        for (uint32_t index = 0; index < rule->steps.count; index++)
            if (rule->steps.items[index] == node->original) return plan->slots[index];
        const char *argument = string_format(out->arena, "false, %u", input_position(plan, node->original)).data;
        return add_step(plan, "FORWARD", node, argument, operands);
    }
    for (uint32_t position = 0; position < node->operands.count; position++)
        operands[position] = plan_node(plan, out, node->operands.items[position]);
    require_valid_types(out, rule, node);
    const char *opcode = node->kind == NODE_OPERATION ? opcode_identifier(node->opcode)
                         : node->kind == NODE_POISON  ? "POISON"
                                                      : "CONSTANT";
    return add_step(plan, opcode, node, plan_number(plan, node), operands);
}

static void write_rewrite(Buffer *out, const Rule *rule) {
    Arena *arena = out->arena;
    Plan plan = {rule,
                 {.arena = arena},
                 {.arena = arena},
                 NEW_ARRAY(arena, const Node *, rule->nodes.count),
                 NEW_ARRAY(arena, unsigned, rule->steps.count)};
    for (uint32_t index = 0; index < rule->steps.count; index++)
        plan.slots[index] = plan_node(&plan, out, rule->steps.items[index]);
    if (plan.slots[rule->steps.count - 1] != plan.step_count) REJECT(rule, "the last step is not used");
    if (plan.step_count > MOST_RULE_STEPS) REJECT(rule, "the result has over %d parts", MOST_RULE_STEPS);
    buffer_format(out,
                  "static const struct { RuleStep steps[%u]; char name[%zu]; } RULE __attribute__((aligned(4))) = "
                  "{{%.*s}, \"\\000%s\"};\n",
                  plan.step_count, strlen(rule->name) + 2, STRING_ARGUMENTS(buffer_string(&plan.steps)), rule->name);
    buffer_format(out, "return apply_rule(context, root, RULE.steps, %s",
                  plan.input_count ? "(const Value[]){" : "NULL");
    for (unsigned position = 0; position < plan.input_count; position++)
        buffer_format(out, "value%u%s", plan.inputs[position]->number, position + 1 < plan.input_count ? ", " : "}");
    buffer_format(out, plan.number_count ? ", (const uint64_t[]){%.*s});\n" : ", NULL%.*s);\n",
                  STRING_ARGUMENTS(buffer_string(&plan.numbers)));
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
