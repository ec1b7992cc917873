// Writes checked rules as JSON, for the prover: the same trees and types from which the C is made.
#include <inttypes.h>

#include "rules.h"

static void write_type_field(Buffer *out, const char *key, TypeClass *type) {
    if (type) buffer_format(out, ",\"%s\":%u", key, representative(type)->number);
}

static void write_json_expression(Buffer *out, const Expression *expression) {
    static const char *const SORTS[] = {"truth", "number", "value"};
    buffer_format(out, "{\"sort\":\"%s\"", SORTS[expression->sort]);
    write_type_field(out, "type", expression->type);
    write_type_field(out, "joined", expression->joined);
    if (is_literal(expression)) buffer_format(out, ",\"literal\":%" PRId64, expression->literal);
    if (expression->kind == EXPRESSION_NAME) buffer_format(out, ",\"name\":\"%s\"", expression->name);
    if (expression->node && expression->node->kind != NODE_EXPRESSION)
        buffer_format(out, ",\"node\":%u", expression->node->number);
    if (expression->builtin) buffer_format(out, ",\"signature\":\"%s\"", expression->builtin->signature);
    if (expression->kind == EXPRESSION_CALL) {
        buffer_format(out, ",\"call\":\"%s\",\"arguments\":[", expression->name);
        FOR_EACH(argument, &expression->arguments) {
            if (argument != expression->arguments.items) buffer_append_byte(out, ',');
            write_json_expression(out, *argument);
        }
        buffer_append_byte(out, ']');
    }
    buffer_append_byte(out, '}');
}

static void write_expression_field(Buffer *out, const char *key, const Expression *expression) {
    if (!expression) return;
    buffer_format(out, ",\"%s\":", key);
    write_json_expression(out, expression);
}

static void write_nodes(Buffer *out, const char *key, Node *const *nodes, uint32_t count);

static void write_node(Buffer *out, const Node *node) {
    static const char *const KINDS[] = {"value",     "constant", "number",    "float",     "poison",
                                        "operation", "machine",  "temporary", "expression"};
    buffer_format(out, "{\"kind\":\"%s\",\"number\":%u", KINDS[node->kind], node->number);
    if (node->name) buffer_format(out, ",\"name\":\"%s\"", node->name);
    if (node->spelling)
        buffer_format(out, ",\"spelling\":\"%s\"",
                      node->kind == NODE_OPERATION ? opcode_identifier(node->opcode) : node->spelling);
    if (node->original && node->original->parent) buffer_format(out, ",\"original\":%u", node->original->number);
    write_type_field(out, "type", node->type);
    write_expression_field(out, "expression", node->expression);
    buffer_append_text(out, ",\"modifiers\":[");
    FOR_EACH(modifier, &node->modifiers) {
        buffer_format(out, "%s{\"name\":\"%s\",\"optional\":%d", modifier == node->modifiers.items ? "" : ",",
                      modifier->name, modifier->is_optional);
        write_expression_field(out, "condition", modifier->condition);
        buffer_append_byte(out, '}');
    }
    buffer_append_byte(out, ']');
    write_nodes(out, "operands", node->operands.items, node->operands.count);
    buffer_append_byte(out, '}');
}

static void write_nodes(Buffer *out, const char *key, Node *const *nodes, uint32_t count) {
    buffer_format(out, ",\"%s\":[", key);
    for (uint32_t index = 0; index < count; index++) {
        if (index) buffer_append_byte(out, ',');
        write_node(out, nodes[index]);
    }
    buffer_append_byte(out, ']');
}

static void write_rule(Buffer *out, const Rule *rule) {
    static const char *const FAMILIES[] = {"any", "integer", "pointer", "float"};
    static const char *const SCALES[] = {"", "doubled", "halved"};
    buffer_format(
        out, "{\"name\":\"%s\",\"kind\":\"%s\",\"group\":\"%s\",\"line\":%u,\"file\":\"%s\",\"base\":%u,\"types\":[",
        rule->name, RULE_KIND_NAMES[rule->kind], rule->group, rule->position.line, rule->file,
        rule->width_node->type->number);
    FOR_EACH(item, &rule->types) {
        const TypeClass *type = *item;
        buffer_format(out, "%s{\"family\":\"%s\",\"width\":%u,\"lanes\":%u,\"scale\":\"%s\",\"narrow\":%d}",
                      type->number ? "," : "", FAMILIES[type->family], type_width(type->fixed), type_lanes(type->fixed),
                      SCALES[type->scale], type->is_narrow);
    }
    buffer_append_text(out, "],\"pattern\":");
    write_node(out, rule->pattern);
    write_nodes(out, "lets", rule->lets.items, rule->lets.count);
    write_expression_field(out, "guard", rule->guard);
    write_nodes(out, "steps", rule->steps.items, rule->steps.count);
    buffer_append_text(out, "}\n");
}

void write_json(Buffer *out, RuleVector rules) {
    FOR_EACH(rule, &rules) write_rule(out, *rule);
}
