// The rule generator's picture of a rule, and its stages: read, parse, check, then write C or JSON.
// docs/rules.md describes the language.
#pragma once

#include "base/bits.h"
#include "base/failure.h"
#include "base/text.h"
#include "ir/instruction.h"

typedef enum { RULE_COMBINE, RULE_TRIM, RULE_EXPAND, RULE_SELECT, RULE_FACT, RULE_DEMAND, RULE_KIND_COUNT } RuleKind;

extern const char *const RULE_KIND_NAMES[RULE_KIND_COUNT];

typedef enum { FAMILY_ANY, FAMILY_INTEGER, FAMILY_POINTER, FAMILY_FLOAT } TypeFamily;
typedef enum { SCALE_NONE, SCALE_DOUBLED, SCALE_HALVED } TypeScale;

typedef struct Node Node;

// A set of nodes that have one type.
typedef struct TypeClass {
    struct TypeClass *parent; // null for the representative, which alone has the fields below
    TypeFamily family;
    Type fixed; // void unless the rule or an opcode names it
    TypeScale scale;
    const Node *source; // the pattern node that has the type, if any does
    bool is_narrow;     // expressions compute in it, so it must not exceed 64 bits
    unsigned number;    // among the rule's types
} TypeClass;

typedef enum { SORT_TRUTH, SORT_NUMBER, SORT_VALUE } Sort;
typedef enum { EXPRESSION_LITERAL, EXPRESSION_NAME, EXPRESSION_CALL } ExpressionKind;

// A function or operator of the expression language.
typedef struct {
    const char *name;
    // The result, then the arguments. 't' is a truth value, 'v' an IR value, 'n' a number, 's' a number that is
    // sign-extended. A result 'n' is plain, 'w' wraps to the arguments' type, and 'f' has the first argument's.
    const char *signature;
    const char *code; // $0, $1 and $2 are the arguments, and $w is their width
} Builtin;

typedef struct Expression {
    ExpressionKind kind;
    const char *name;
    int64_t literal;
    VECTOR(struct Expression *) arguments;

    Sort sort;
    TypeClass *type;        // of a typed number or a value
    TypeClass *joined;      // of a call's typed arguments, if they agree
    const Builtin *builtin; // null for the including file's functions
    const Node *node;       // that a name stands for
} Expression;

typedef enum {
    NODE_VALUE,      // x or _
    NODE_CONSTANT,   // #k
    NODE_NUMBER,     // 0 or #(expression)
    NODE_FLOAT,      // 1.0
    NODE_POISON,     // in results
    NODE_OPERATION,  // (add x y)
    NODE_MACHINE,    // (ADD out x y)
    NODE_TEMPORARY,  // %t
    NODE_EXPRESSION, // a step that calls C, or that states a fact
} NodeKind;

typedef struct {
    const char *name;
    unsigned flag;         // 0 for a machine instruction's modifier
    bool is_optional;      // .nsw?
    Expression *condition; // .nsw{...}
} Modifier;

struct Node {
    NodeKind kind;
    const char *name; // that it binds or mentions; null if none
    const char *annotation;
    const char *spelling; // of an opcode or a float
    Opcode opcode;
    Expression *expression; // a number, or a comparison's predicate
    VECTOR(Modifier) modifiers;
    bool is_once, is_ordered;
    VECTOR(Node *) operands;

    unsigned number; // in the pattern, in preorder
    Node *parent;    // in the pattern
    Node *original;  // the earlier node that a repeated name stands for
    TypeClass *type;
    TypeClass *implied; // the class that the pattern's opcodes alone give it
    TypeFamily implied_family;
    bool is_implied_fixed;
    bool is_kept;    // the result mentions it
    bool is_fetched; // the code written so far has its facts, or for a `let` its value
    bool is_guarded; // the guard mentions it
};

typedef VECTOR(Node *) NodeVector;

typedef struct {
    Position position;
    const char *file; // with no folder
    RuleKind kind;
    const char *group; // the word after the kind's dot, or ""
    const char *name;  // with the first cell of each table row used
    Node *pattern;
    NodeVector lets;
    Expression *guard; // null if none
    NodeVector steps;

    NodeVector nodes; // of the pattern, in preorder
    VECTOR(TypeClass *) types;
    const Node *width_node; // what a bare `width` measures
    unsigned made;          // instructions in the result
    bool asks_facts;
} Rule;

typedef VECTOR(Rule *) RuleVector;

// The text of one rule, with its tables filled in.
typedef struct {
    Position position;
    const char *text;
    const char *suffix; // for its name
} RuleText;

typedef VECTOR(RuleText) RuleTextVector;

RuleTextVector read_rule_files(Arena *arena, char *const *paths, unsigned count);
Rule *parse_rule(Arena *arena, RuleText text);

// Resolves names and infers types.
void check_rule(Arena *arena, Rule *rule);
void check_expression(Arena *arena, Rule *rule, Expression *expression);

// The pattern node, or else the step, that has this name. Null if there is none.
Node *find_binding(const Rule *rule, const char *name);

// -1 if `name` is no predicate of that kind.
int predicate_number(const char *name, bool is_float);

void write_expression(Buffer *out, const Rule *rule, const Expression *expression);
void write_foreign_call(Buffer *out, const Rule *rule, const Expression *call);
void write_rule_function(Buffer *out, const Rule *rule, unsigned number);
void write_matchers(Buffer *out, RuleVector rules);
void write_json(Buffer *out, RuleVector rules);

// The C types that a kind's functions take and give.
typedef struct {
    const char *result, *context, *failure;
    const char *parameters, *arguments; // after the context
} Interface;

extern const Interface INTERFACES[RULE_KIND_COUNT];

// The enumerator's spelling after OP_.
const char *opcode_identifier(Opcode opcode);

static inline TypeClass *representative(TypeClass *type) {
    while (type && type->parent) type = type->parent;
    return type;
}

static inline bool is_word(const char *text, const char *word) {
    return text && strcmp(text, word) == 0;
}

static inline bool is_comparison(const Node *node) {
    return node->kind == NODE_OPERATION && (node->opcode == OP_ICMP || node->opcode == OP_FCMP);
}

static inline bool is_literal(const Expression *expression) {
    return expression->kind == EXPRESSION_LITERAL;
}

// Whether the result is IR, made through the builder.
static inline bool builds_values(const Rule *rule) {
    return rule->kind <= RULE_EXPAND;
}

#define REJECT(rule, format, ...) fail_at((rule)->position, "in rule %s: " format, (rule)->name, ##__VA_ARGS__)
