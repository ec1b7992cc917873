// The expression language: its functions, its sorts, and its translation to C. In C a number is a uint64_t, which for a
// typed number is zero-extended. prove/expressions.py gives the same functions in SMT-LIB.
#include <ctype.h>
#include <inttypes.h>

#include "rules.h"

static const Builtin BUILTINS[] = {
    {"||", "ttt", "($0 || $1)"},
    {"&&", "ttt", "($0 && $1)"},
    {"!", "tt", "!$0"},
    {"?", "wtnn", "($0 ? $1 : $2)"},
    {"==", "tnn", "($0 == $1)"},
    {"!=", "tnn", "($0 != $1)"},
    {"<", "tnn", "rule_less($0, $1)"},
    {"<=", "tnn", "!rule_less($1, $0)"},
    {">", "tnn", "rule_less($1, $0)"},
    {">=", "tnn", "!rule_less($0, $1)"},
    {"<s", "tss", "($0 < $1)"},
    {"<=s", "tss", "($0 <= $1)"},
    {">s", "tss", "($0 > $1)"},
    {">=s", "tss", "($0 >= $1)"},
    {"|", "wnn", "($0 | $1)"},
    {"^", "wnn", "($0 ^ $1)"},
    {"&", "wnn", "($0 & $1)"},
    {"~", "wn", "~$0"},
    {"negate", "wn", "-$0"},
    {"+", "wnn", "($0 + $1)"},
    {"-", "wnn", "($0 - $1)"},
    {"*", "wnn", "($0 * $1)"},
    {"/", "wnn", "rule_divide($0, $1)"},
    {"%", "wnn", "rule_remainder($0, $1)"},
    {"/s", "wss", "rule_divide_signed($0, $1)"},
    {"%s", "wss", "rule_remainder_signed($0, $1)"},
    {"<<", "wnn", "rule_shift_left($0, $1)"},
    {">>", "wnn", "rule_shift_right($0, $1)"},
    {">>s", "wsn", "rule_shift_right_signed($0, $1)"},
    {"width", "nv", "(uint64_t)$w"},
    {"signed", "ns", "(uint64_t)$0"},
    {"unsigned", "nn", "$0"},
    {"as", "fvn", "$1"},
    {"ones", "fv", "UINT64_MAX"},
    {"sign_bit", "fv", "(UINT64_C(1) << ($w - 1))"},
    {"mask", "nn", "(rule_shift_left(1, $0) - 1)"},
    {"ctz", "nn", "rule_min(count_trailing_zeros($0), $w)"},
    {"clz", "nn", "((uint64_t)$w - bit_length($0))"},
    {"popcount", "nn", "(uint64_t)count_ones($0)"},
    {"log2", "nn", "((uint64_t)bit_length($0) - 1)"},
    {"byte_swap", "wn", "(__builtin_bswap64($0) >> (64 - $w))"},
    {"is_power_of_two", "tn", "is_power_of_two($0)"},
    {"is_mask", "tn", "rule_is_mask($0)"},
    {"is_shifted_mask", "tn", "rule_is_shifted_mask($0)"},
    {"min", "wnn", "rule_min($0, $1)"},
    {"max", "wnn", "rule_max($0, $1)"},
    {"smin", "wss", "rule_signed_min($0, $1)"},
    {"smax", "wss", "rule_signed_max($0, $1)"},
    {"in_range", "tsss", "rule_in_range($0, $1, $2)"},
    {"uadd_overflows", "tnn", "rule_exceeds((unsigned __int128)$0 + $1, $w)"},
    {"usub_overflows", "tnn", "rule_less($0, $1)"},
    {"umul_overflows", "tnn", "rule_exceeds((unsigned __int128)$0 * $1, $w)"},
    {"sadd_overflows", "tss", "rule_exceeds_signed((__int128)$0 + $1, $w)"},
    {"ssub_overflows", "tss", "rule_exceeds_signed((__int128)$0 - $1, $w)"},
    {"smul_overflows", "tss", "rule_exceeds_signed((__int128)$0 * $1, $w)"},
    {"swapped", "nn", "(uint64_t)swapped_predicate((unsigned)$0)"},
    {"inverse", "nn", "($0 ^ 7)"},
    {"is_equality", "tn", "predicate_is_equality((IntegerPredicate)$0)"},
    {"is_signed", "tn", "(($0 & PREDICATE_SIGNED) != 0)"},
    {"is_unsigned", "tn", "rule_in_range((int64_t)$0, ICMP_UGT, ICMP_ULE)"},
    {"holds", "tnnn", "rule_holds($0, $1, $2, $w)"},
    {"first_true", "wnn", "rule_first_true($0, $1, $w)"},
    {"last_true", "wnn", "rule_last_true($0, $1, $w)"},
    {"is_proper", "tnn", "rule_is_proper($0, $1, $w)"},
    {"fits_float", "tn", "rule_fits_float($0)"},
    {"is_moderate", "tn", "rule_is_moderate($0, $w)"},
    {"poison_implies", "tvv", "poison_implies(function, $0, $1)"},
    {"known_zeros", "fv", "$f.zeros"},
    {"known_ones", "fv", "$f.ones"},
    {"lowest", "fv", "$f.lowest"},
    {"highest", "fv", "$f.highest"},
    {"signed_lowest", "fv", "(uint64_t)$f.signed_lowest"},
    {"signed_highest", "fv", "(uint64_t)$f.signed_highest"},
    {"sign_bits", "nv", "(uint64_t)count_sign_bits($f, $w)"},
    {"nonzero", "tv", "($f.lowest != 0)"},
    {"nonnegative", "tv", "($f.signed_lowest >= 0)"},
    {"single_bit", "tv", "has_single_bit(function, $0)"},
    {"never_poison", "tv", "is_never_poison(function, $0)"},
};

static const Node *find_predicate(const Rule *rule, const char *name) {
    FOR_EACH(node, &rule->nodes)
        if (is_comparison(*node) && is_word((*node)->expression->name, name)) return *node;
    return NULL;
}

static bool is_optional_flag(const Rule *rule, const char *name) {
    FOR_EACH(node, &rule->nodes)
        FOR_EACH(modifier, &(*node)->modifiers)
            if (modifier->is_optional && is_word(modifier->name, name)) return true;
    return false;
}

static void check_bound_name(Expression *name, const Node *node) {
    name->node = node;
    if (node->kind == NODE_EXPRESSION) {
        name->sort = node->expression->sort;
        name->type = node->expression->type;
        return;
    }
    name->type = node->type;
    name->sort = node->kind == NODE_CONSTANT && is_word(node->name, name->name) ? SORT_NUMBER : SORT_VALUE;
}

static void check_name(Arena *arena, Rule *rule, Expression *expression) {
    const char *name = expression->name;
    const Node *node = find_binding(rule, name);
    int predicate = predicate_number(name, predicate_number(name, false) < 0);
    expression->sort = SORT_NUMBER;
    if (node) {
        check_bound_name(expression, node);
    } else if ((node = find_predicate(rule, name))) {
        expression->node = node;
    } else if (is_optional_flag(rule, name) || is_word(name, "true") || is_word(name, "false")) {
        expression->sort = SORT_TRUTH;
    } else if (is_word(name, "demanded") && (rule->kind == RULE_TRIM || rule->kind == RULE_DEMAND)) {
        expression->type = rule->pattern->type;
    } else if (is_word(name, "width")) {
        Expression *measured = NEW(arena, Expression);
        *measured =
            (Expression){EXPRESSION_NAME, "", .sort = SORT_VALUE, rule->width_node->type, .node = rule->width_node};
        expression->kind = EXPRESSION_CALL;
        vector_push(arena, &expression->arguments, measured);
    } else if (predicate >= 0) {
        *expression = (Expression){EXPRESSION_LITERAL, .literal = predicate, .sort = SORT_NUMBER};
    } else if (!isupper((unsigned char)name[0])) {
        REJECT(rule, "'%s' is not defined", name);
    }
}

static void check_argument(Rule *rule, Expression *call, Expression *argument, char wanted) {
    Sort sort = wanted == 't' ? SORT_TRUTH : wanted == 'v' ? SORT_VALUE : SORT_NUMBER;
    if (argument->kind == EXPRESSION_CALL && !argument->builtin && sort != SORT_VALUE) argument->sort = sort;
    bool is_constant_value = sort == SORT_VALUE && argument->node && argument->node->kind == NODE_CONSTANT;
    if (is_constant_value) argument->sort = SORT_VALUE;
    if (argument->sort != sort) REJECT(rule, "an argument of '%s' is of the wrong sort", call->name);
    if (strchr("<>", call->name[0]) && !strcmp(call->builtin->signature, "tnn") && is_literal(argument) &&
        argument->literal < 0)
        REJECT(rule, "'%s' is unsigned, but is given a negative number", call->name);
    if (strstr(call->builtin->code, "$f")) {
        rule->asks_facts = true;
        representative(argument->type)->is_narrow = true;
    }
}

// Both arms may be truth values, and so may the sides of an equality.
static const char *signature_for(const Expression *call) {
    if (call->arguments.count < 2 || call->arguments.items[1]->sort != SORT_TRUTH) return call->builtin->signature;
    if (is_word(call->name, "?")) return "tttt";
    return is_word(call->name, "==") || is_word(call->name, "!=") ? "ttt" : call->builtin->signature;
}

static void check_call(Rule *rule, Expression *call) {
    call->sort = SORT_NUMBER;
    for (unsigned index = 0; index < COUNT_OF(BUILTINS); index++)
        if (is_word(BUILTINS[index].name, call->name)) call->builtin = &BUILTINS[index];
    if (!call->builtin) return;
    const char *signature = signature_for(call);
    if (strlen(signature) != call->arguments.count + 1)
        REJECT(rule, "'%s' takes %zu arguments", call->name, strlen(signature) - 1);
    bool is_mixed = false;
    for (unsigned position = 0; position < call->arguments.count; position++) {
        Expression *argument = call->arguments.items[position];
        check_argument(rule, call, argument, signature[position + 1]);
        if (!argument->type || (signature[1] == 'v' && position)) continue;
        is_mixed |= call->joined && call->joined != representative(argument->type);
        call->joined = representative(argument->type);
    }
    if (is_mixed) call->joined = NULL;
    call->sort = signature[0] == 't' ? SORT_TRUTH : SORT_NUMBER;
    call->type = strchr("wf", signature[0]) ? call->joined : NULL;
}

void check_expression(Arena *arena, Rule *rule, Expression *expression) {
    FOR_EACH(argument, &expression->arguments) check_expression(arena, rule, *argument);
    if (expression->kind == EXPRESSION_NAME) check_name(arena, rule, expression);
    if (expression->kind == EXPRESSION_CALL) check_call(rule, expression);
    if (expression->sort == SORT_NUMBER && expression->type) representative(expression->type)->is_narrow = true;
}

static void write_width(Buffer *out, TypeClass *type) {
    if (type)
        buffer_format(out, "width%u", representative(type)->number);
    else
        buffer_append_text(out, "64");
}

static void write_argument(Buffer *out, const Rule *rule, const Expression *call, unsigned position) {
    const Expression *argument = call->arguments.items[position];
    bool is_signed = call->builtin->signature[position + 1] == 's';
    bool wraps = !is_signed && call->joined && is_literal(argument) && argument->literal < 0;
    if (is_signed || wraps) buffer_append_text(out, is_signed ? "sign_extend(" : "rule_wrap(");
    write_expression(out, rule, argument);
    if (!is_signed && !wraps) return;
    buffer_append_text(out, ", ");
    write_width(out, wraps ? call->joined : argument->type);
    buffer_append_byte(out, ')');
}

static void write_builtin(Buffer *out, const Rule *rule, const Expression *call) {
    if (call->type) buffer_append_text(out, "rule_wrap(");
    for (const char *code = call->builtin->code; *code; code++) {
        if (*code != '$')
            buffer_append_byte(out, *code);
        else if (*++code == 'w')
            write_width(out, call->joined);
        else if (*code == 'f')
            buffer_format(out, "facts%u", call->arguments.items[0]->node->number);
        else
            write_argument(out, rule, call, (unsigned)(*code - '0'));
    }
    if (call->type) buffer_format(out, ", width%u)", representative(call->type)->number);
}

void write_foreign_call(Buffer *out, const Rule *rule, const Expression *call) {
    buffer_format(out, "%s(context", call->name);
    FOR_EACH(argument, &call->arguments) {
        buffer_append_text(out, (*argument)->sort == SORT_NUMBER ? ", (int64_t)" : ", ");
        write_expression(out, rule, *argument);
    }
    buffer_append_byte(out, ')');
}

static void write_name(Buffer *out, const Expression *name) {
    const Node *node = name->node;
    if (node && name->sort == SORT_VALUE)
        buffer_format(out, "value%u", node->number);
    else if (node && node->kind == NODE_CONSTANT)
        buffer_format(out, "constant_bits(function, value%u)", node->number);
    else if (node && node->kind == NODE_OPERATION)
        buffer_format(out, "predicate%u", node->number);
    else if (isupper((unsigned char)name->name[0]))
        buffer_format(out, "(uint64_t)%s", name->name);
    else
        buffer_format(out, is_word(name->name, "true") || is_word(name->name, "false") ? "%s" : "the_%s", name->name);
}

void write_expression(Buffer *out, const Rule *rule, const Expression *expression) {
    if (is_literal(expression))
        buffer_format(out, "UINT64_C(%" PRIu64 ")", (uint64_t)expression->literal);
    else if (expression->kind == EXPRESSION_NAME)
        write_name(out, expression);
    else if (expression->builtin)
        write_builtin(out, rule, expression);
    else {
        buffer_append_text(out, expression->sort == SORT_TRUTH ? "(bool)" : "(uint64_t)");
        write_foreign_call(out, rule, expression);
    }
}
