// Reads expressions by precedence climbing, and evaluates them. The distance between two labels is a constant as
// soon as no fragment lies between them, and otherwise once there is a layout.
#include <inttypes.h>

#include "mc/assembler/assembler.h"

enum { MAX_EXPRESSION_SIZE = 1000, MAX_EXPRESSION_DEPTH = 200, MAX_EVALUATION_STEPS = 4000 };

static int64_t truth(bool holds) {
    return -(int64_t)holds;
}

// Returns false for a division by zero.
static bool compute(ExpressionKind kind, int64_t a, int64_t b, int64_t *result) {
    uint64_t x = (uint64_t)a;
    uint64_t y = (uint64_t)b;
    switch (kind) {
    case EXPRESSION_MULTIPLY: *result = (int64_t)(x * y); break;
    case EXPRESSION_DIVIDE: *result = b == -1 || !b ? (int64_t)-x : a / b; return b != 0;
    case EXPRESSION_REMAINDER: *result = b == -1 || !b ? 0 : a % b; return b != 0;
    case EXPRESSION_SHIFT_LEFT: *result = y < 64 ? (int64_t)(x << y) : 0; break;
    case EXPRESSION_SHIFT_RIGHT: *result = y < 64 ? (int64_t)(x >> y) : 0; break;
    case EXPRESSION_OR: *result = a | b; break;
    case EXPRESSION_AND: *result = a & b; break;
    case EXPRESSION_XOR: *result = a ^ b; break;
    case EXPRESSION_OR_NOT: *result = a | ~b; break;
    case EXPRESSION_ADD: *result = (int64_t)(x + y); break;
    case EXPRESSION_SUBTRACT: *result = (int64_t)(x - y); break;
    case EXPRESSION_EQUAL: *result = truth(a == b); break;
    case EXPRESSION_NOT_EQUAL: *result = truth(a != b); break;
    case EXPRESSION_LESS: *result = truth(a < b); break;
    case EXPRESSION_LESS_OR_EQUAL: *result = truth(a <= b); break;
    case EXPRESSION_GREATER: *result = truth(a > b); break;
    case EXPRESSION_GREATER_OR_EQUAL: *result = truth(a >= b); break;
    case EXPRESSION_BOTH: *result = a && b; break;
    default: *result = a || b; break;
    }
    return true;
}

typedef struct {
    Assembler *assembler;
    bool has_layout;
    unsigned steps;
} Evaluation;

static void cancel(const Evaluation *evaluation, McSymbol **added, McSymbol **taken, int64_t *number) {
    const McSymbol *a = *added;
    const McSymbol *b = *taken;
    if (!a || !b) return;
    if (a != b) {
        if (!a->section || a->section != b->section) return;
        Assembler *assembler = evaluation->assembler;
        uint32_t fragments_before = asm_symbol_state(assembler, a)->fragment_count;
        if (!evaluation->has_layout && fragments_before != asm_symbol_state(assembler, b)->fragment_count) return;
        *number = (int64_t)((uint64_t)*number + (a->value | (a->is_thumb && !b->is_thumb)) - b->value);
    }
    *added = *taken = NULL;
}

static bool add_values(const Evaluation *evaluation, Evaluated a, Evaluated b, Evaluated *sum) {
    int64_t number = (int64_t)((uint64_t)a.number + (uint64_t)b.number);
    if (!a.specifier) cancel(evaluation, &a.symbol, &b.subtracted, &number);
    if (!b.specifier) cancel(evaluation, &b.symbol, &a.subtracted, &number);
    *sum = a.symbol ? a : b;
    sum->subtracted = a.subtracted ? a.subtracted : b.subtracted;
    sum->number = number;
    sum->specifier = a.specifier | b.specifier;
    return !(a.symbol && b.symbol) && !(a.subtracted && b.subtracted) && !(a.specifier && b.specifier);
}

static bool evaluate_node(Evaluation *evaluation, const Expression *expression, Evaluated *value);

// A variable that is a Thumb function is kept, since its address has a bit that its meaning may lack.
static bool evaluate_symbol(Evaluation *evaluation, McSymbol *symbol, Evaluated *value) {
    const Expression *meaning = asm_symbol_state(evaluation->assembler, symbol)->expression;
    if (meaning && evaluate_node(evaluation, meaning, value) && (!symbol->is_thumb || is_plain_number(*value))) {
        if (asm_symbol_state(evaluation->assembler, symbol)->is_weak_reference) return true;
        value->alias = symbol;
        value->alias_offset = (uint32_t)value->number;
        return true;
    }
    *value =
        symbol->definition == SYMBOL_ABSOLUTE ? (Evaluated){.number = (int32_t)symbol->value} : (Evaluated){symbol};
    return true;
}

static bool evaluate_node(Evaluation *evaluation, const Expression *expression, Evaluated *value) {
    if (++evaluation->steps > MAX_EVALUATION_STEPS) fail_input("this expression is defined by itself, or is too large");
    *value = (Evaluated){0};
    if (expression->kind == EXPRESSION_NUMBER) {
        value->number = expression->number;
        return true;
    }
    if (expression->kind == EXPRESSION_SYMBOL) return evaluate_symbol(evaluation, expression->symbol, value);
    Evaluated a, b;
    if (!evaluate_node(evaluation, expression->left, &a)) return false;
    if (expression->kind == EXPRESSION_SPECIFIED) {
        *value = a;
        value->specifier = expression->specifier;
        return !a.specifier;
    }
    if (!evaluate_node(evaluation, expression->right, &b)) return false;
    if (expression->kind == EXPRESSION_ADD) return add_values(evaluation, a, b, value);
    if (expression->kind == EXPRESSION_SUBTRACT)
        return !b.specifier &&
               add_values(evaluation, a, (Evaluated){b.subtracted, b.symbol, (int64_t) - (uint64_t)b.number}, value);
    return is_plain_number(a) && is_plain_number(b) && compute(expression->kind, a.number, b.number, &value->number);
}

bool asm_try_evaluate(Assembler *assembler, const Expression *expression, Evaluated *value) {
    return evaluate_node(&(Evaluation){assembler, true}, expression, value);
}

Evaluated asm_evaluate(Assembler *assembler, const Expression *expression) {
    Evaluated value;
    if (!asm_try_evaluate(assembler, expression, &value))
        fail_input("this expression is neither a number nor an address that a linker can work out");
    return value;
}

static const Expression *store(Assembler *assembler, Expression expression) {
    if (expression.size > MAX_EXPRESSION_SIZE)
        fail_input("an expression may have %d parts at most", MAX_EXPRESSION_SIZE);
    Expression *stored = NEW_UNINITIALIZED(assembler->arena, Expression, 1);
    *stored = expression;
    return stored;
}

const Expression *asm_number_expression(Assembler *assembler, int64_t number) {
    return store(assembler, (Expression){EXPRESSION_NUMBER, .size = 1, .number = number});
}

static const Expression *refer_to(Assembler *assembler, McSymbol *symbol, SymbolUse use) {
    symbol->use = MAX(symbol->use, (uint8_t)use);
    return store(assembler, (Expression){EXPRESSION_SYMBOL, .size = 1, .symbol = symbol});
}

const Expression *asm_symbol_expression(Assembler *assembler, McSymbol *symbol) {
    const Expression *meaning = asm_symbol_state(assembler, symbol)->expression;
    return meaning && meaning->kind == EXPRESSION_NUMBER ? meaning : refer_to(assembler, symbol, USE_DIRECT);
}

const Expression *asm_weak_expression(Assembler *assembler, McSymbol *symbol) {
    return refer_to(assembler, symbol, USE_WEAK);
}

static const Expression *combine(Assembler *assembler, ExpressionKind kind, const Expression *left,
                                 const Expression *right) {
    Expression node = {kind, .size = (uint16_t)(left->size + right->size + 1), .left = left, .right = right};
    bool is_division = kind == EXPRESSION_DIVIDE || kind == EXPRESSION_REMAINDER;
    if (is_division && right->kind == EXPRESSION_NUMBER && !right->number) fail_input("division by zero");
    Evaluated value;
    if (evaluate_node(&(Evaluation){assembler}, &node, &value) && is_plain_number(value))
        return asm_number_expression(assembler, value.number);
    return store(assembler, node);
}

const Expression *asm_specified_expression(Assembler *assembler, const Expression *inner, unsigned specifier) {
    return store(assembler,
                 (Expression){EXPRESSION_SPECIFIED, (uint8_t)specifier, (uint16_t)(inner->size + 1), .left = inner});
}

// A number, or a reference to a numbered label such as "1f".
static const Expression *read_numeral(Assembler *assembler) {
    Scanner *scanner = &assembler->scanner;
    bool has_zero = scan_ahead(scanner, 0) == '0';
    int marker = to_lowercase(scan_ahead(scanner, 1));
    unsigned base = !has_zero ? 10 : marker == 'x' ? 16 : marker == 'b' ? 2 : 8;
    if (has_zero && base != 8 && digit_value(scan_ahead(scanner, 2)) < base)
        scanner->at += 2;
    else if (has_zero)
        base = 8;
    uint64_t number = scan_digits(scanner, base);
    int suffix = scan_ahead(scanner, 0);
    if ((suffix == 'f' || suffix == 'b') && !is_name_part(scan_ahead(scanner, 1))) {
        scanner->at++;
        return asm_symbol_expression(assembler, asm_find_numbered_label(assembler, number, suffix == 'f'));
    }
    // C's suffixes come through from headers that C and assembly share.
    while (to_lowercase(scan_ahead(scanner, 0)) == 'u' || to_lowercase(scan_ahead(scanner, 0)) == 'l') scanner->at++;
    if (is_name_part(scan_ahead(scanner, 0))) scan_fail(scanner, "a digit");
    return asm_number_expression(assembler, (int64_t)number);
}

static const Expression *read_binary(Assembler *assembler, unsigned least_precedence, unsigned depth);

// The text of an `.eqv` is read anew at each use.
static const Expression *read_named(Assembler *assembler, unsigned depth) {
    McSymbol *symbol = asm_read_symbol(assembler);
    const String *formula = asm_symbol_state(assembler, symbol)->formula;
    if (!formula) return asm_symbol_expression(assembler, symbol);
    asm_charge_expansion(assembler, formula->length);
    Scanner outer = assembler->scanner;
    assembler->scanner = (Scanner){formula->data, formula->data + formula->length};
    const Expression *expression = read_binary(assembler, 1, depth + 1);
    assembler->scanner = outer;
    return expression;
}

static const Expression *read_reference(Assembler *assembler, unsigned depth) {
    Scanner *scanner = &assembler->scanner;
    if (scan_accept_word(scanner, ".")) return asm_symbol_expression(assembler, asm_label_here(assembler));
    const Expression *reference = read_named(assembler, depth);
    if (!scan_accept(scanner, '(')) return reference;
    String name = scan_expect_name(scanner, "a relocation's name");
    unsigned specifier = assembler->target->find_specifier(name, false);
    if (!specifier) fail_input("the relocation '%.*s' is not supported", STRING_ARGUMENTS(name));
    scan_expect(scanner, ')');
    return asm_specified_expression(assembler, reference, specifier);
}

static const Expression *read_prefixed(Assembler *assembler, unsigned depth) {
    String name = scan_expect_name(&assembler->scanner, "a relocation's name");
    unsigned specifier = assembler->target->find_specifier(name, true);
    if (!specifier) fail_input("the relocation ':%.*s:' is not supported", STRING_ARGUMENTS(name));
    scan_expect(&assembler->scanner, ':');
    return asm_specified_expression(assembler, read_binary(assembler, 1, depth), specifier);
}

bool asm_starts_expression(int character) {
    return is_name_part(character) || (character && strchr("(-+~!'\":", character));
}

static const Expression *read_unary(Assembler *assembler, unsigned depth) {
    static const Expression zero = {EXPRESSION_NUMBER, .size = 1};
    Scanner *scanner = &assembler->scanner;
    int next = scan_peek(scanner);
    if (depth > MAX_EXPRESSION_DEPTH) fail_input("an expression may nest %d deep at most", MAX_EXPRESSION_DEPTH);
    if (is_decimal_digit(next)) return read_numeral(assembler);
    if (is_name_start(next) || next == '"') return read_reference(assembler, depth);
    if (!asm_starts_expression(next)) scan_fail(scanner, "an expression");
    scanner->at++;
    if (next == ':') return read_prefixed(assembler, depth + 1);
    if (next == '\'') {
        uint8_t character = (uint8_t)scan_character(scanner);
        scanner->at += scan_ahead(scanner, 0) == '\'';
        return asm_number_expression(assembler, character);
    }
    const Expression *inner = next == '(' ? read_binary(assembler, 1, depth + 1) : read_unary(assembler, depth + 1);
    switch (next) {
    case '(': scan_expect(scanner, ')'); return inner;
    case '-': return combine(assembler, EXPRESSION_SUBTRACT, &zero, inner);
    case '~': return combine(assembler, EXPRESSION_OR_NOT, &zero, inner);
    case '!': return combine(assembler, EXPRESSION_EITHER, &zero, combine(assembler, EXPRESSION_EQUAL, &zero, inner));
    default: return inner;
    }
}

typedef struct {
    char spelling[3];
    uint8_t kind, precedence;
} Operator;

static const Operator *peek_operator(Scanner *scanner) {
    static const Operator operators[] = {
        {"+", EXPRESSION_ADD, 4},
        {"-", EXPRESSION_SUBTRACT, 4},
        {"*", EXPRESSION_MULTIPLY, 6},
        {"/", EXPRESSION_DIVIDE, 6},
        {"%", EXPRESSION_REMAINDER, 6},
        {"<<", EXPRESSION_SHIFT_LEFT, 6},
        {">>", EXPRESSION_SHIFT_RIGHT, 6},
        {"||", EXPRESSION_EITHER, 1},
        {"&&", EXPRESSION_BOTH, 2},
        {"==", EXPRESSION_EQUAL, 3},
        {"!=", EXPRESSION_NOT_EQUAL, 3},
        {"<>", EXPRESSION_NOT_EQUAL, 3},
        {"<=", EXPRESSION_LESS_OR_EQUAL, 3},
        {">=", EXPRESSION_GREATER_OR_EQUAL, 3},
        {"<", EXPRESSION_LESS, 3},
        {">", EXPRESSION_GREATER, 3},
        {"|", EXPRESSION_OR, 5},
        {"&", EXPRESSION_AND, 5},
        {"^", EXPRESSION_XOR, 5},
    };
    int next = scan_peek(scanner);
    if (!next || next == ',' || next == ']') return NULL;
    for (const Operator *entry = operators; entry != operators + COUNT_OF(operators); entry++)
        if (entry->spelling[0] == next && (!entry->spelling[1] || entry->spelling[1] == scan_ahead(scanner, 1)))
            return entry;
    return NULL;
}

static const Expression *read_binary(Assembler *assembler, unsigned least_precedence, unsigned depth) {
    const Expression *left = read_unary(assembler, depth);
    for (const Operator *found;
         (found = peek_operator(&assembler->scanner)) && found->precedence >= least_precedence;) {
        assembler->scanner.at += found->spelling[1] ? 2 : 1;
        left = combine(assembler, found->kind, left, read_binary(assembler, found->precedence + 1u, depth + 1));
    }
    return left;
}

const Expression *asm_read_expression(Assembler *assembler) {
    return read_binary(assembler, 1, 0);
}

int64_t asm_read_number(Assembler *assembler, int64_t least, int64_t most) {
    Evaluated value;
    if (!evaluate_node(&(Evaluation){assembler}, asm_read_expression(assembler), &value) || !is_plain_number(value)) {
        if (value.symbol && value.symbol->name.length && !value.symbol->section)
            fail_input("'%.*s' must have its value before this statement", STRING_ARGUMENTS(value.symbol->name));
        fail_input("this expression must be a number that is known here");
    }
    if (value.number < least || value.number > most)
        fail_input("%" PRId64 " is not between %" PRId64 " and %" PRId64, value.number, least, most);
    return value.number;
}
