// Writes the result of a rule that builds IR. It is a table of steps in postorder, which apply_rule interprets, since
// that is far smaller than code. Only the numbers that depend on the match are computed in C.
#include "action.h"
#include "opt/combine/rule_step.h"

// The arguments of apply_rule, as they are collected.
typedef struct {
    const Rule *rule;
    Buffer steps, numbers;
    const Node **inputs;
    unsigned *slots; // by the rule's step
    unsigned step_count, input_count, number_count;
} Plan;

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

void write_rewrite(Buffer *out, const Rule *rule) {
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
