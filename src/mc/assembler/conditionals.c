// .if and its kin.
#include "mc/assembler/assembler.h"

// A test of a number lists the signs that pass it. NEGATED turns any test round.
enum {
    IS_NEGATIVE = 1,
    IS_ZERO = 2,
    IS_POSITIVE = 4,
    IS_DEFINED = 8,
    IS_BLANK = 16,
    IS_SAME = 32,
    IS_SAME_STRING = 64,
    NEGATED = 128
};

static String without_quotes(String text) {
    bool is_quoted = text.length >= 2 && text.data[0] == '\'' && text.data[text.length - 1] == '\'';
    return is_quoted ? (String){text.data + 1, text.length - 2} : text;
}

static bool are_same_words(Scanner *scanner) {
    const char *comma = memchr(scanner->at, ',', (size_t)(scanner->end - scanner->at));
    if (!comma) fail_input("expected two texts, with a comma between");
    Scanner first = {scanner->at, comma};
    scanner->at = comma + 1;
    return string_equals(without_quotes(scan_rest(&first)), without_quotes(scan_rest(scanner)));
}

static bool passes(Assembler *assembler, int test) {
    Scanner *scanner = &assembler->scanner;
    switch (test) {
    case IS_BLANK: return !scan_rest(scanner).length;
    case IS_SAME: return are_same_words(scanner);
    case IS_SAME_STRING: {
        String first = scan_string(scanner, assembler->arena);
        scan_expect(scanner, ',');
        return string_equals(first, scan_string(scanner, assembler->arena));
    }
    case IS_DEFINED: {
        const McSymbol *symbol = asm_read_symbol(assembler);
        return symbol->definition != SYMBOL_UNDEFINED || asm_symbol_state(assembler, symbol)->expression;
    }
    default: {
        int64_t number = asm_read_number(assembler, INT64_MIN, INT64_MAX);
        return test & (number < 0 ? IS_NEGATIVE : number ? IS_POSITIVE : IS_ZERO);
    }
    }
}

static BranchState decide(Assembler *assembler, int test, bool is_open) {
    if (is_open) return passes(assembler, test & ~NEGATED) != ((test & NEGATED) != 0) ? BRANCH_TAKEN : BRANCH_SOUGHT;
    scan_rest(&assembler->scanner);
    return BRANCH_DONE;
}

static void read_if(Assembler *assembler, int test) {
    Conditional conditional = {decide(assembler, test, !is_skipping(assembler)), false, current_activity()->position};
    vector_push(assembler->arena, &assembler->conditionals, conditional);
}

static Conditional *innermost(Assembler *assembler) {
    if (assembler->conditionals.count == vector_last(&assembler->sources).conditional_depth)
        fail_input("there is no .if before this");
    return &vector_last(&assembler->conditionals);
}

// With no test, a plain .else.
static void read_else(Assembler *assembler, int test) {
    Conditional *conditional = innermost(assembler);
    if (conditional->has_else) fail_input("this conditional has had its .else");
    bool is_open = conditional->state == BRANCH_SOUGHT;
    conditional->has_else = !test;
    conditional->state = test ? decide(assembler, test, is_open) : is_open ? BRANCH_TAKEN : BRANCH_DONE;
}

static void read_endif(Assembler *assembler, UNUSED int variant) {
    innermost(assembler);
    assembler->conditionals.count--;
}

const Directive asm_conditional_directives[] = {
    {".if", read_if, IS_ZERO | NEGATED},
    {".ifne", read_if, IS_ZERO | NEGATED},
    {".ifeq", read_if, IS_ZERO},
    {".iflt", read_if, IS_NEGATIVE},
    {".ifle", read_if, IS_NEGATIVE | IS_ZERO},
    {".ifgt", read_if, IS_POSITIVE},
    {".ifge", read_if, IS_POSITIVE | IS_ZERO},
    {".ifdef", read_if, IS_DEFINED},
    {".ifndef", read_if, IS_DEFINED | NEGATED},
    {".ifnotdef", read_if, IS_DEFINED | NEGATED},
    {".ifb", read_if, IS_BLANK},
    {".ifnb", read_if, IS_BLANK | NEGATED},
    {".ifc", read_if, IS_SAME},
    {".ifnc", read_if, IS_SAME | NEGATED},
    {".ifeqs", read_if, IS_SAME_STRING},
    {".ifnes", read_if, IS_SAME_STRING | NEGATED},
    {".elseif", read_else, IS_ZERO | NEGATED},
    {".else", read_else},
    {".endif", read_endif},
    {0},
};
