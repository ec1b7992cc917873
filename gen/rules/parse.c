// Parses the text of one rule by recursive descent.
#include <ctype.h>
#include <stdlib.h>

#include "rules.h"

const char *const RULE_KIND_NAMES[RULE_KIND_COUNT] = {"combine", "trim", "expand", "select", "fact", "demand"};

static const char *const OPCODE_IDENTIFIERS[] = {
#define OPCODE(identifier, name, operand_count, traits) #identifier,
#include "ir/opcodes.def"
#undef OPCODE
};

static const struct {
    const char *name;
    unsigned flag;
} FLAGS[] = {
    {"nuw", FLAG_NUW},
    {"nsw", FLAG_NSW},
    {"exact", FLAG_EXACT},
    {"disjoint", FLAG_DISJOINT},
    {"nneg", FLAG_NONNEGATIVE},
    {"samesign", FLAG_SAME_SIGN},
    {"inbounds", FLAG_INBOUNDS | FLAG_NSW},
    {"edge_poison", FLAG_EDGE_POISON},
    {"volatile", FLAG_VOLATILE},
    {"unpredictable", FLAG_UNPREDICTABLE},
    {"reassoc", FLAG_REASSOCIATE},
    {"nnan", FLAG_NO_NANS},
    {"ninf", FLAG_NO_INFINITIES},
    {"nsz", FLAG_NO_SIGNED_ZEROS},
    {"arcp", FLAG_RECIPROCAL},
    {"contract", FLAG_CONTRACT},
    {"afn", FLAG_APPROXIMATE},
};

// A spelling comes before any that is its prefix.
static const struct {
    const char *name;
    unsigned precedence;
} OPERATORS[] = {
    {"||", 1}, {"&&", 2}, {"<<", 7}, {">>s", 7}, {">>", 7}, {"==", 3}, {"!=", 3}, {"<=s", 3}, {">=s", 3},
    {"<=", 3}, {">=", 3}, {"<s", 3}, {">s", 3},  {"<", 3},  {">", 3},  {"|", 4},  {"^", 5},   {"&", 6},
    {"+", 8},  {"-", 8},  {"*", 9},  {"/s", 9},  {"/", 9},  {"%s", 9}, {"%", 9},
};

typedef struct {
    Arena *arena;
    Rule *rule;
    const char *next;
} Parser;

const char *opcode_identifier(Opcode opcode) {
    return OPCODE_IDENTIFIERS[opcode];
}

int predicate_number(const char *name, bool is_float) {
    static const char *const NAMES[2][16] = {
        {0, "eq", "ugt", "uge", "ult", "ule", "ne", 0, 0, 0, "sgt", "sge", "slt", "sle"},
        {"never", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une",
         "always"},
    };
    for (int number = 0; number < 16; number++)
        if (is_word(NAMES[is_float][number], name)) return number;
    return -1;
}

static bool is_word_character(char character) {
    return isalnum((unsigned char)character) || character == '_';
}

static char peek(Parser *parser) {
    while (isspace((unsigned char)*parser->next)) parser->next++;
    return *parser->next;
}

static _Noreturn void expected(Parser *parser, const char *what) {
    peek(parser);
    REJECT(parser->rule, "expected %s before '%.*s'", what, (int)strcspn(parser->next, "\n"), parser->next);
}

// Takes a character that must follow with no space between.
static bool accept_adjacent(Parser *parser, char character) {
    return *parser->next == character && ++parser->next;
}

static bool accept(Parser *parser, const char *text) {
    peek(parser);
    size_t length = strlen(text);
    if (strncmp(parser->next, text, length) != 0) return false;
    if (is_word_character(text[length - 1]) && is_word_character(parser->next[length])) return false;
    parser->next += length;
    return true;
}

static void expect(Parser *parser, const char *text) {
    if (!accept(parser, text)) expected(parser, string_format(parser->arena, "'%s'", text).data);
}

static const char *parse_word(Parser *parser) {
    if (!is_word_character(peek(parser))) expected(parser, "a name");
    String word = {parser->next, 0};
    while (is_word_character(*parser->next)) parser->next++, word.length++;
    return string_copy(parser->arena, word).data;
}

static Expression *new_expression(Parser *parser, ExpressionKind kind, const char *name) {
    Expression *expression = NEW(parser->arena, Expression);
    *expression = (Expression){kind, name, .sort = SORT_NUMBER};
    return expression;
}

static Expression *new_literal(Parser *parser, int64_t number) {
    Expression *literal = new_expression(parser, EXPRESSION_LITERAL, NULL);
    literal->literal = number;
    return literal;
}

static Expression *new_call(Parser *parser, const char *name, Expression *first) {
    Expression *call = new_expression(parser, EXPRESSION_CALL, name);
    if (first) vector_push(parser->arena, &call->arguments, first);
    return call;
}

static bool starts_number(Parser *parser) {
    bool is_negative = peek(parser) == '-';
    return isdigit((unsigned char)parser->next[is_negative]);
}

static Expression *parse_expression(Parser *parser);

static Expression *parse_primary(Parser *parser) {
    if (starts_number(parser)) return new_literal(parser, (int64_t)strtoull(parser->next, (char **)&parser->next, 0));
    if (accept(parser, "!")) return new_call(parser, "!", parse_primary(parser));
    if (accept(parser, "~")) return new_call(parser, "~", parse_primary(parser));
    if (accept(parser, "-")) return new_call(parser, "negate", parse_primary(parser));
    if (accept(parser, "(")) {
        Expression *inner = parse_expression(parser);
        expect(parser, ")");
        return inner;
    }
    const char *name = parse_word(parser);
    if (!accept_adjacent(parser, '(')) return new_expression(parser, EXPRESSION_NAME, name);
    Expression *call = new_call(parser, name, NULL);
    while (!accept(parser, ")")) {
        if (call->arguments.count) expect(parser, ",");
        vector_push(parser->arena, &call->arguments, parse_expression(parser));
    }
    return call;
}

static Expression *parse_binary(Parser *parser, unsigned lowest) {
    Expression *left = parse_primary(parser);
    for (;;) {
        const char *start = parser->next;
        unsigned index = 0;
        while (index < COUNT_OF(OPERATORS) && !accept(parser, OPERATORS[index].name)) index++;
        if (index == COUNT_OF(OPERATORS) || OPERATORS[index].precedence < lowest) {
            parser->next = start;
            return left;
        }
        left = new_call(parser, OPERATORS[index].name, left);
        vector_push(parser->arena, &left->arguments, parse_binary(parser, OPERATORS[index].precedence + 1));
    }
}

static Expression *parse_expression(Parser *parser) {
    Expression *condition = parse_binary(parser, 1);
    if (!accept(parser, "?")) return condition;
    Expression *choice = new_call(parser, "?", condition);
    vector_push(parser->arena, &choice->arguments, parse_expression(parser));
    expect(parser, ":");
    vector_push(parser->arena, &choice->arguments, parse_expression(parser));
    return choice;
}

static Node *new_node(Parser *parser, NodeKind kind, const char *name, Expression *expression) {
    Node *node = NEW(parser->arena, Node);
    *node = (Node){kind, name, .expression = expression};
    return node;
}

static void parse_modifier(Parser *parser, Node *node) {
    Modifier modifier = {parse_word(parser)};
    modifier.is_optional = accept_adjacent(parser, '?');
    if (accept_adjacent(parser, '{')) {
        modifier.condition = parse_expression(parser);
        expect(parser, "}");
    }
    for (unsigned index = 0; index < COUNT_OF(FLAGS); index++)
        if (node->kind == NODE_OPERATION && is_word(FLAGS[index].name, modifier.name))
            modifier.flag = FLAGS[index].flag;
    int predicate = is_comparison(node) ? predicate_number(modifier.name, node->opcode == OP_FCMP) : -1;
    if (modifier.flag || node->kind == NODE_MACHINE)
        vector_push(parser->arena, &node->modifiers, modifier);
    else if (predicate >= 0)
        node->expression = new_literal(parser, predicate);
    else if (is_word(modifier.name, "once"))
        node->is_once = true;
    else if (is_word(modifier.name, "ordered"))
        node->is_ordered = true;
    else
        REJECT(parser->rule, "%s has no flag or predicate '%s'", node->spelling, modifier.name);
}

static Opcode find_opcode(Parser *parser, const char *name) {
    if (is_word(name, "not")) return OP_XOR;
    if (is_word(name, "neg")) return OP_SUB;
    for (unsigned opcode = 0; opcode < OPCODE_COUNT; opcode++)
        if (strcasecmp(OPCODE_IDENTIFIERS[opcode], name) == 0) return (Opcode)opcode;
    REJECT(parser->rule, "there is no opcode '%s'", name);
}

static Node *parse_node(Parser *parser);

static Node *parse_operation(Parser *parser) {
    Node *node = new_node(parser, isupper((unsigned char)peek(parser)) ? NODE_MACHINE : NODE_OPERATION, NULL, NULL);
    node->spelling = parse_word(parser);
    if (node->kind == NODE_OPERATION) node->opcode = find_opcode(parser, node->spelling);
    while (*parser->next == '.' || *parser->next == ':') {
        if (*parser->next++ == '.')
            parse_modifier(parser, node);
        else
            node->annotation = parse_word(parser);
    }
    if (is_comparison(node) && !node->expression) {
        accept(parser, "#");
        node->expression = parse_primary(parser);
    }
    if (is_word(node->spelling, "neg"))
        vector_push(parser->arena, &node->operands, new_node(parser, NODE_NUMBER, NULL, new_literal(parser, 0)));
    while (!accept(parser, ")")) vector_push(parser->arena, &node->operands, parse_node(parser));
    if (is_word(node->spelling, "not"))
        vector_push(parser->arena, &node->operands, new_node(parser, NODE_NUMBER, NULL, new_literal(parser, -1)));
    return node;
}

static Node *parse_number(Parser *parser) {
    String spelling = {parser->next, strspn(parser->next, "-0123456789.")};
    if (!string_contains(spelling, STRING("."))) return new_node(parser, NODE_NUMBER, NULL, parse_primary(parser));
    Node *node = new_node(parser, NODE_FLOAT, NULL, NULL);
    node->spelling = string_copy(parser->arena, spelling).data;
    parser->next += spelling.length;
    return node;
}

static Node *parse_named(Parser *parser) {
    const char *start = parser->next;
    const char *name = parse_word(parser);
    if (*parser->next == '(' || isupper((unsigned char)name[0])) {
        parser->next = start;
        return new_node(parser, NODE_NUMBER, NULL, parse_primary(parser));
    }
    if (accept_adjacent(parser, '@')) {
        Node *node = parse_node(parser);
        if (node->kind == NODE_VALUE) REJECT(parser->rule, "'%s' is a second name for one value", name);
        if (node->kind == NODE_CONSTANT)
            node->spelling = name;
        else
            node->name = name;
        return node;
    }
    if (is_word(name, "poison")) return new_node(parser, NODE_POISON, NULL, NULL);
    if (!is_word(name, "true") && !is_word(name, "false"))
        return new_node(parser, NODE_VALUE, is_word(name, "_") ? NULL : name, NULL);
    Node *truth = new_node(parser, NODE_NUMBER, NULL, new_literal(parser, is_word(name, "true")));
    truth->annotation = "i1";
    return truth;
}

static Node *parse_node(Parser *parser) {
    if (accept(parser, "(")) return parse_operation(parser);
    Node *node;
    if (accept(parser, "%"))
        node = new_node(parser, NODE_TEMPORARY, parse_word(parser), NULL);
    else if (accept(parser, "#"))
        node = peek(parser) == '(' ? new_node(parser, NODE_NUMBER, NULL, parse_primary(parser))
                                   : new_node(parser, NODE_CONSTANT, parse_word(parser), NULL);
    else
        node = starts_number(parser) ? parse_number(parser) : parse_named(parser);
    if (accept_adjacent(parser, ':')) node->annotation = parse_word(parser);
    return node;
}

static Node *parse_step(Parser *parser) {
    const char *start = parser->next;
    const char *name = isalpha((unsigned char)peek(parser)) ? parse_word(parser) : NULL;
    if (!name || !accept(parser, "=")) {
        name = NULL;
        parser->next = start;
    }
    bool is_node = builds_values(parser->rule) || (parser->rule->kind == RULE_SELECT && peek(parser) == '(');
    Node *step = is_node ? parse_node(parser) : new_node(parser, NODE_EXPRESSION, NULL, parse_expression(parser));
    if (name && step->name) REJECT(parser->rule, "'%s' is a second name for one value", name);
    if (name) step->name = name;
    return step;
}

Rule *parse_rule(Arena *arena, RuleText text) {
    Rule *rule = NEW(arena, Rule);
    const char *slash = strrchr(text.position.file, '/');
    *rule = (Rule){text.position, slash ? slash + 1 : text.position.file, .group = "", .name = "?"};
    Parser parser = {arena, rule, text.text};
    while (rule->kind < RULE_KIND_COUNT && !accept(&parser, RULE_KIND_NAMES[rule->kind])) rule->kind++;
    if (rule->kind == RULE_KIND_COUNT) fail_at(text.position, "expected 'table' or the kind of a rule");
    if (accept_adjacent(&parser, '.')) rule->group = parse_word(&parser);
    rule->name = string_format(arena, "%s%s", parse_word(&parser), text.suffix).data;
    expect(&parser, ":");
    rule->pattern = parse_node(&parser);
    while (accept(&parser, "let")) {
        const char *name = parse_word(&parser);
        expect(&parser, "=");
        vector_push(arena, &rule->lets, new_node(&parser, NODE_EXPRESSION, name, parse_expression(&parser)));
    }
    if (accept(&parser, "if")) rule->guard = parse_expression(&parser);
    if (rule->guard && is_word(rule->guard->name, "true")) rule->guard = NULL;
    expect(&parser, "=>");
    while (peek(&parser)) vector_push(arena, &rule->steps, parse_step(&parser));
    return rule;
}
