// Resolves a rule's names, and infers its types by unification. Whatever the annotations and the result demand beyond
// what the pattern's opcodes imply becomes a test in the matcher, so that no rule can make ill-typed IR.
#include <ctype.h>
#include <stdio.h>

#include "rules.h"

typedef struct {
    Arena *arena;
    Rule *rule;
    TypeClass *variables[26];
} Checker;

// The result, then the operands. i and j are integers, f and g floats, p a pointer, b an i1, and a and c anything.
static const char *opcode_signature(Opcode opcode) {
    switch (opcode) {
    case OP_ICMP: return "baa";
    case OP_FCMP: return "bff";
    case OP_PTRADD: return "ppi";
    case OP_SELECT: return "abaa";
    case OP_FREEZE: return "aa";
    case OP_BITCAST: return "ac";
    case OP_SCMP:
    case OP_UCMP:
    case OP_UMUL_WIDE:
    case OP_SMUL_WIDE: return "jii";
    case OP_TRUNC:
    case OP_ZEXT:
    case OP_SEXT: return "ji";
    case OP_FPTRUNC:
    case OP_FPEXT: return "gf";
    case OP_FPTOUI:
    case OP_FPTOSI:
    case OP_FPTOUI_SAT:
    case OP_FPTOSI_SAT: return "if";
    case OP_UITOFP:
    case OP_SITOFP: return "fi";
    case OP_PTRTOINT: return "ip";
    case OP_INTTOPTR: return "pi";
    default:
        if (opcode >= OP_ADD && opcode < OP_SADD_OVERFLOW) return "iiii";
        if (opcode >= OP_SADD_OVERFLOW && opcode < OP_FADD) return "bii";
        return opcode >= OP_FADD && opcode < OP_TRUNC ? "ffff" : NULL;
    }
}

static TypeClass *new_class(Checker *checker, TypeClass model) {
    return arena_copy(checker->arena, &model, sizeof model);
}

static TypeClass *fixed_class(Checker *checker, Type type) {
    return new_class(checker,
                     (TypeClass){.family = type_has_floats(type) ? FAMILY_FLOAT : FAMILY_INTEGER, .fixed = type});
}

static void unify(Checker *checker, TypeClass *a, TypeClass *b) {
    a = representative(a);
    b = representative(b);
    if (a == b) return;
    if ((a->family && b->family && a->family != b->family) || (a->scale && b->scale && a->scale != b->scale) ||
        (a->fixed.index && b->fixed.index && !SAME(a->fixed, b->fixed)))
        REJECT(checker->rule, "the types do not agree");
    a->family |= b->family;
    a->scale |= b->scale;
    a->fixed.index |= b->fixed.index;
    a->is_narrow |= b->is_narrow;
    b->parent = a;
}

static TypeClass *letter_class(Checker *checker, char letter) {
    if (letter == 'b') return fixed_class(checker, TYPE_I1);
    TypeFamily family = strchr("ij", letter)   ? FAMILY_INTEGER
                        : strchr("fg", letter) ? FAMILY_FLOAT
                        : letter == 'p'        ? FAMILY_POINTER
                                               : FAMILY_ANY;
    return new_class(checker, (TypeClass){.family = family});
}

static void apply_signature(Checker *checker, Node *node) {
    unsigned count = OPCODE_INFO[node->opcode].operand_count;
    if (count != OPERAND_LIST && count != node->operands.count)
        REJECT(checker->rule, "%s takes %u operands", opcode_identifier(node->opcode), count);
    const char *signature = opcode_signature(node->opcode);
    if (!signature && builds_values(checker->rule)) REJECT(checker->rule, "%s is not lane by lane", node->spelling);
    // A legalized select of vectors may have any mask.
    if (node->opcode == OP_SELECT && checker->rule->kind == RULE_SELECT) signature = "acaa";
    if (is_comparison(node) && checker->rule->kind == RULE_SELECT) signature = node->opcode == OP_ICMP ? "caa" : "cff";
    TypeClass *classes[26] = {0};
    for (unsigned position = 0; signature && position <= node->operands.count; position++) {
        TypeClass **class = &classes[signature[position] - 'a'];
        if (!*class) *class = letter_class(checker, signature[position]);
        unify(checker, *class, position ? node->operands.items[position - 1]->type : node->type);
    }
}

static TypeClass *annotation_class(Checker *checker, const char *name) {
    if (isupper((unsigned char)name[0]) && !name[1]) {
        TypeClass **variable = &checker->variables[name[0] - 'A'];
        return *variable ? *variable : (*variable = letter_class(checker, 'a'));
    }
    if (is_word(name, "int")) return letter_class(checker, 'i');
    if (is_word(name, "ptr")) return letter_class(checker, 'p');
    if (is_word(name, "doubled") || is_word(name, "halved"))
        return new_class(checker,
                         (TypeClass){.family = FAMILY_INTEGER, .scale = *name == 'd' ? SCALE_DOUBLED : SCALE_HALVED});
    unsigned lanes = 0;
    unsigned width = 0;
    char letter = 0;
    if (sscanf(name, "v%u%c%u", &lanes, &letter, &width) != 3) sscanf(name, "%c%u", &letter, &width);
    TypeKind kind = width == 16 ? KIND_HALF : width == 32 ? KIND_FLOAT : width == 64 ? KIND_DOUBLE : KIND_VOID;
    if (letter == 'i') kind = KIND_INTEGER;
    if (!width || !kind || !strchr("if", letter)) REJECT(checker->rule, "there is no type '%s'", name);
    return fixed_class(checker, vector_type(SCALAR_TYPE(kind, width), lanes));
}

static void apply_annotation(Checker *checker, Node *node) {
    if (node->annotation) unify(checker, node->type, annotation_class(checker, node->annotation));
    // The offsets in one rule have one type.
    if (node->opcode == OP_PTRADD) unify(checker, node->operands.items[1]->type, annotation_class(checker, "O"));
    if (node->kind == NODE_FLOAT) unify(checker, node->type, letter_class(checker, 'f'));
}

Node *find_binding(const Rule *rule, const char *name) {
    FOR_EACH(node, &rule->nodes)
        if (is_word((*node)->name, name) || ((*node)->kind == NODE_CONSTANT && is_word((*node)->spelling, name)))
            return *node;
    FOR_EACH(let, &rule->lets)
        if ((*let)->type && is_word((*let)->name, name)) return *let;
    FOR_EACH(step, &rule->steps)
        if ((*step)->type && (*step)->kind != NODE_VALUE && is_word((*step)->name, name)) return *step;
    return is_word(name, "root") ? rule->pattern : NULL;
}

static void check_pattern(Checker *checker, Node *node, Node *parent) {
    Rule *rule = checker->rule;
    if (node->kind >= NODE_POISON && node->kind != NODE_OPERATION) REJECT(rule, "only a result can hold that");
    node->original = node->name ? find_binding(rule, node->name) : NULL;
    if (node->original && node->kind == NODE_OPERATION) REJECT(rule, "'%s' is defined after its use", node->name);
    node->type = node->original ? node->original->type : letter_class(checker, 'a');
    node->parent = parent;
    node->number = rule->nodes.count;
    vector_push(checker->arena, &rule->nodes, node);
    FOR_EACH(input, &node->operands) check_pattern(checker, *input, node);
    if (node->kind == NODE_OPERATION) apply_signature(checker, node);
}

static void check_sort(Checker *checker, Expression *expression, Sort sort) {
    check_expression(checker->arena, checker->rule, expression);
    if (expression->kind == EXPRESSION_CALL && !expression->builtin) expression->sort = sort;
    if (expression->sort != sort) REJECT(checker->rule, "expected a %s", sort == SORT_TRUTH ? "truth value" : "number");
}

static void check_modifiers(Checker *checker, Node *node) {
    FOR_EACH(modifier, &node->modifiers) {
        if (modifier->is_optional) {
            modifier->condition = NEW(checker->arena, Expression);
            *modifier->condition = (Expression){EXPRESSION_NAME, modifier->name};
        }
        if (modifier->condition) check_sort(checker, modifier->condition, modifier->flag ? SORT_TRUTH : SORT_NUMBER);
    }
}

// Whether a plain number is so small that 64 bits hold it exactly, and so it means the same in a wider type.
static bool is_small(const Expression *expression) {
    static const char *const EXACT[] = {"+", "-", "/", "%", "?", "negate", "min", "max", "log2"};
    if (expression->sort == SORT_TRUTH || is_literal(expression) || is_word(expression->name, "width")) return true;
    if (expression->node && expression->node->kind == NODE_OPERATION) return true;
    bool is_exact = false;
    for (unsigned index = 0; index < COUNT_OF(EXACT); index++) is_exact |= is_word(expression->name, EXACT[index]);
    FOR_EACH(argument, &expression->arguments) is_exact &= is_small(*argument);
    return is_exact;
}

static void check_number(Checker *checker, Node *node) {
    check_sort(checker, node->expression, SORT_NUMBER);
    if (!is_small(node->expression)) representative(node->type)->is_narrow = true;
    bool is_null = is_literal(node->expression) && !node->expression->literal;
    if (!is_null && !representative(node->type)->family) representative(node->type)->family = FAMILY_INTEGER;
}

// Returns whether the node is a constant, and so costs no instruction.
static bool check_result(Checker *checker, Node *node) {
    Rule *rule = checker->rule;
    if (node->kind == NODE_VALUE || node->kind == NODE_CONSTANT) {
        node->original = node->name ? find_binding(rule, node->name) : NULL;
        if (!node->original || node->original == rule->pattern) REJECT(rule, "the result mentions an unknown value");
        node->original->is_kept = true;
        node->type = node->original->type;
        apply_annotation(checker, node);
        return node->original->kind != NODE_VALUE && node->original->kind != NODE_OPERATION;
    }
    if (node->kind > NODE_OPERATION) REJECT(rule, "only a select rule can hold that");
    bool is_constant = true;
    FOR_EACH(input, &node->operands) is_constant &= check_result(checker, *input);
    node->type = letter_class(checker, 'a');
    if (node->kind == NODE_OPERATION) apply_signature(checker, node);
    apply_annotation(checker, node);
    if (node->kind != NODE_OPERATION) return true;
    check_modifiers(checker, node);
    if (node->expression) check_sort(checker, node->expression, SORT_NUMBER);
    rule->made += !is_constant;
    return is_constant;
}

static void check_result_numbers(Checker *checker, Node *node) {
    if (node->kind == NODE_NUMBER) check_number(checker, node);
    FOR_EACH(input, &node->operands) check_result_numbers(checker, *input);
}

static void check_machine_step(Checker *checker, Node *step) {
    if (step->kind != NODE_MACHINE) REJECT(checker->rule, "a machine instruction is named in capitals");
    check_modifiers(checker, step);
    FOR_EACH(item, &step->operands) {
        Node *input = *item;
        if (input->kind == NODE_TEMPORARY) continue;
        if (input->kind == NODE_VALUE || input->kind == NODE_CONSTANT) {
            if (!input->name) REJECT(checker->rule, "'_' is no operand");
            if (!strncmp(input->name, "out", 3) && !find_binding(checker->rule, input->name)) continue;
            input->expression = NEW(checker->arena, Expression);
            *input->expression = (Expression){EXPRESSION_NAME, input->name};
        }
        if (!input->expression || input->kind == NODE_OPERATION)
            REJECT(checker->rule, "an operand is a value, a number, a temporary or 'out'");
        check_expression(checker->arena, checker->rule, input->expression);
    }
}

static void check_steps(Checker *checker) {
    Rule *rule = checker->rule;
    FOR_EACH(item, &rule->steps) {
        Node *step = *item;
        if (builds_values(rule)) {
            check_result(checker, step);
        } else if (step->kind != NODE_EXPRESSION) {
            check_machine_step(checker, step);
        } else {
            if (!step->name && rule->kind != RULE_SELECT) REJECT(rule, "expected 'name = expression'");
            check_expression(checker->arena, rule, step->expression);
            step->type = rule->pattern->type;
        }
    }
    if (!builds_values(rule)) return;
    if (!rule->steps.count) REJECT(rule, "there is no result");
    unify(checker, rule->pattern->type, vector_last(&rule->steps)->type);
    FOR_EACH(step, &rule->steps) check_result_numbers(checker, *step);
}

static void number_types(Checker *checker, Node *node, bool is_pattern) {
    Rule *rule = checker->rule;
    TypeClass *type = node->type = representative(node->type);
    if (type->number >= rule->types.count || rule->types.items[type->number] != type) {
        if (!is_pattern && !type->fixed.index && !type->scale) REJECT(rule, "a type in the result must be given");
        type->source = is_pattern ? node : NULL;
        type->number = rule->types.count;
        vector_push(checker->arena, &rule->types, type);
    }
    FOR_EACH(input, &node->operands) number_types(checker, *input, is_pattern);
}

static void mark_guarded(Rule *rule, const Expression *expression) {
    if (expression->node) rule->nodes.items[expression->node->number]->is_guarded = true;
    FOR_EACH(argument, &expression->arguments) mark_guarded(rule, *argument);
}

void check_rule(Arena *arena, Rule *rule) {
    Checker checker = {arena, rule};
    Node *root = rule->pattern;
    if (root->kind != NODE_OPERATION && rule->kind != RULE_SELECT) REJECT(rule, "a pattern starts with an opcode");
    check_pattern(&checker, root, NULL);
    rule->width_node = root->operands.count ? root->operands.items[root->opcode == OP_SELECT] : root;
    FOR_EACH(item, &rule->nodes) {
        Node *node = *item;
        node->implied = representative(node->type);
        node->implied_family = node->implied->family;
        node->is_implied_fixed = node->implied->fixed.index;
    }
    FOR_EACH(node, &rule->nodes) apply_annotation(&checker, *node);
    FOR_EACH(item, &rule->nodes) {
        Node *node = *item;
        if (node->kind != NODE_NUMBER || is_literal(node->expression)) continue;
        check_number(&checker, node);
        representative(node->type)->is_narrow = true;
    }
    FOR_EACH(let, &rule->lets) {
        check_expression(arena, rule, (*let)->expression);
        mark_guarded(rule, (*let)->expression);
        (*let)->type = root->type;
    }
    if (rule->guard) check_sort(&checker, rule->guard, SORT_TRUTH);
    if (rule->guard) mark_guarded(rule, rule->guard);
    check_steps(&checker);
    number_types(&checker, root, true);
    if (builds_values(rule))
        FOR_EACH(step, &rule->steps) number_types(&checker, *step, false);
}
