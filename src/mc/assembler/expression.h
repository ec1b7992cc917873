// Expressions, with GNU as's operators and precedence. What is constant is folded as it is read.
#pragma once

#include "mc/object.h"

struct Assembler;

typedef enum {
    EXPRESSION_NUMBER,
    EXPRESSION_SYMBOL,
    EXPRESSION_SPECIFIED, // `left`, by way of a relocation's specifier
    EXPRESSION_MULTIPLY,
    EXPRESSION_DIVIDE,
    EXPRESSION_REMAINDER,
    EXPRESSION_SHIFT_LEFT,
    EXPRESSION_SHIFT_RIGHT,
    EXPRESSION_OR,
    EXPRESSION_AND,
    EXPRESSION_XOR,
    EXPRESSION_OR_NOT,
    EXPRESSION_ADD,
    EXPRESSION_SUBTRACT,
    EXPRESSION_EQUAL,
    EXPRESSION_NOT_EQUAL,
    EXPRESSION_LESS,
    EXPRESSION_LESS_OR_EQUAL,
    EXPRESSION_GREATER,
    EXPRESSION_GREATER_OR_EQUAL,
    EXPRESSION_BOTH,
    EXPRESSION_EITHER,
} ExpressionKind;

typedef struct Expression {
    uint8_t kind;
    uint8_t specifier;
    uint16_t size; // in nodes, which bounds the time and the depth of an evaluation
    union {
        int64_t number;
        McSymbol *symbol;
        struct {
            const struct Expression *left, *right;
        };
    };
} Expression;

// `symbol - subtracted + number`. Either symbol may be null.
typedef struct {
    McSymbol *symbol, *subtracted;
    int64_t number;
    uint8_t specifier;
    uint32_t alias_offset; // the part of `number` that `alias` includes
    McSymbol *alias;       // null, or the variable through which the expression names `symbol`
} Evaluated;

// The same value in terms of the name that was written, whose binding and type are what count for a linker.
static inline Evaluated as_named(Evaluated value) {
    if (!value.symbol || !value.alias) return value;
    return (Evaluated){value.alias, value.subtracted, (int32_t)((uint32_t)value.number - value.alias_offset),
                       value.specifier};
}

static inline bool is_plain_number(Evaluated value) {
    return !value.symbol && !value.subtracted && !value.specifier;
}

// Whether the next character can start an expression.
bool asm_starts_expression(int character);

const Expression *asm_read_expression(struct Assembler *assembler);

// An expression that must have its value now, between `least` and `most`.
int64_t asm_read_number(struct Assembler *assembler, int64_t least, int64_t most);

const Expression *asm_number_expression(struct Assembler *assembler, int64_t number);
const Expression *asm_symbol_expression(struct Assembler *assembler, McSymbol *symbol);
const Expression *asm_weak_expression(struct Assembler *assembler, McSymbol *symbol);
const Expression *asm_specified_expression(struct Assembler *assembler, const Expression *inner, unsigned specifier);

// The value in the present layout. Returns false if it does not have the form of an Evaluated.
bool asm_try_evaluate(struct Assembler *assembler, const Expression *expression, Evaluated *value);

// The same, but it refuses such an expression.
Evaluated asm_evaluate(struct Assembler *assembler, const Expression *expression);
