// Uniques expressions, and keeps sums, products and recurrences canonical: flat, sorted, with constants and like terms
// folded, and with all that is invariant in a recurrence's loop moved inside it.
#include "analysis/evolution/expression.h"

enum { LARGEST_EXPRESSION = 96, MOST_OPERANDS = 32 };

// A short list on the stack. One that overflows or is given null has failed.
typedef struct {
    const Expression *items[MOST_OPERANDS];
    uint32_t count;
    bool has_failed;
} Operands;

static void add_operand(Operands *list, const Expression *operand) {
    if (!operand || list->count == MOST_OPERANDS)
        list->has_failed = true;
    else
        list->items[list->count++] = operand;
}

static void start_operands(Operands *list) {
    list->count = 0;
    list->has_failed = false;
}

static bool is_same_node(const Expression *a, const Expression *b) {
    if (memcmp(a, b, offsetof(Expression, operands)) != 0) return false;
    for (uint32_t index = 0; index < a->count; index++)
        if (a->operands[index] != b->operands[index]) return false;
    return true;
}

static Expression **find_slot(const Evolution *evolution, const Expression *wanted) {
    for (uint32_t index = wanted->hash;; index++) {
        Expression **slot = &evolution->table[index & (evolution->table_size - 1)];
        if (!*slot || ((*slot)->hash == wanted->hash && is_same_node(wanted, *slot))) return slot;
    }
}

static void grow_table(Evolution *evolution) {
    Arena *arena = evolution->function->arena;
    evolution->table_size = MAX(4 * evolution->table_size, 32U);
    evolution->table = NEW_ARRAY(arena, Expression *, evolution->table_size);
    vector_reserve(arena, &evolution->expressions, evolution->table_size / 2);
    FOR_EACH(node, &evolution->expressions) *find_slot(evolution, *node) = *node;
}

const Expression *unique_expression(Evolution *evolution, Expression model) {
    uint64_t hash = hash_mix(model.number,
                             (uint64_t)(model.kind | model.width << 8 | model.no_wrap << 16 | model.is_pointer << 24));
    model.size = 1;
    for (uint32_t index = 0; index < model.count; index++) {
        const Expression *operand = model.operands[index];
        if (!operand) return NULL;
        hash = hash_mix(hash, operand->serial);
        model.size += operand->size;
        model.latest = MAX(model.latest, operand->latest);
    }
    if (model.size > LARGEST_EXPRESSION) return NULL;
    if (evolution->expressions.count >= evolution->table_size / 2) grow_table(evolution);
    model.hash = (uint32_t)hash;
    Expression **slot = find_slot(evolution, &model);
    if (*slot) return *slot;
    Expression *node = arena_allocate(evolution->function->arena, sizeof model + model.count * sizeof(Expression *));
    const Expression **operands = (const Expression **)(node + 1);
    for (uint32_t index = 0; index < model.count; index++) operands[index] = model.operands[index];
    *node = model;
    node->operands = operands;
    evolution->expressions.items[evolution->expressions.count++] = node;
    node->serial = evolution->expressions.count;
    return *slot = node;
}

const Expression *constant_expression(Evolution *evolution, unsigned width, uint64_t bits) {
    bits &= low_mask(width);
    const Expression **recent = &evolution->recent_constants[bits % RECENT_CONSTANTS];
    if (!*recent || (*recent)->number != bits || (*recent)->width != width)
        *recent = unique_expression(evolution, (Expression){EXPRESSION_CONSTANT, (uint8_t)width, .number = bits});
    return *recent;
}

const Expression *opaque_expression(Evolution *evolution, Value value, unsigned width, bool is_pointer) {
    Block block = block_of(evolution->function, value);
    uint32_t latest = !block.index                                  ? 0
                      : block.index < evolution->loops->block_count ? evolution->loops->positions[block.index] + 1
                                                                    : UINT32_MAX;
    return unique_expression(evolution, (Expression){EXPRESSION_OPAQUE, (uint8_t)width, 0, is_pointer,
                                                     .number = value.index, .latest = latest});
}

const Expression *recurrence_of(Evolution *evolution, const Loop *loop, const Expression *const *operands,
                                uint32_t count, unsigned no_wrap) {
    while (count > 1 && is_number(operands[count - 1], 0)) count--;
    if (count == 1 || !operands[0]) return operands[0];
    return unique_expression(evolution, (Expression){EXPRESSION_RECURRENCE, operands[0]->width,
                                                     (uint8_t)(count == 2 ? no_wrap : 0), operands[0]->is_pointer,
                                                     count, loop->index, operands, .latest = loop->start + 1});
}

static bool precedes(const Expression *a, const Expression *b) {
    return a->kind != b->kind ? a->kind < b->kind : a->serial < b->serial;
}

static const Expression *sorted_node(Evolution *evolution, ExpressionKind kind, Operands *list) {
    if (list->has_failed) return NULL;
    if (list->count == 1) return list->items[0];
    unsigned pointers = 0;
    for (uint32_t end = 0; end < list->count; end++) {
        pointers += list->items[end]->is_pointer;
        for (uint32_t index = end; index && precedes(list->items[index], list->items[index - 1]); index--)
            SWAP(list->items[index], list->items[index - 1]);
    }
    if (pointers > 1) return NULL;
    return unique_expression(evolution, (Expression){(uint8_t)kind, list->items[0]->width, 0, pointers, list->count,
                                                     .operands = list->items});
}

static void flatten(Operands *list, ExpressionKind kind, const Expression *const *operands, uint32_t count) {
    start_operands(list);
    for (uint32_t index = 0; index < count; index++) {
        const Expression *operand = operands[index];
        if (!operand || operand->kind != kind) add_operand(list, operand);
        for (uint32_t inner = 0; operand && operand->kind == kind && inner < operand->count; inner++)
            add_operand(list, operand->operands[inner]);
    }
}

// The last loop, in the loops' order, that has a recurrence in the list; or null.
static const Loop *last_loop(const Evolution *evolution, const Operands *list) {
    const Loop *last = NULL;
    for (uint32_t index = 0; index < list->count; index++) {
        if (list->items[index]->kind != EXPRESSION_RECURRENCE) continue;
        const Loop *loop = recurrence_loop(evolution, list->items[index]);
        if (!last || loop->start > last->start) last = loop;
    }
    return last;
}

// Replaces the loop's recurrences and invariants by their one sum. Returns false if there is only one such term.
static bool absorb_terms(Evolution *evolution, const Loop *loop, Operands *terms) {
    Operands columns;
    start_operands(&columns);
    uint32_t kept = 0;
    const Expression *last_absorbed = NULL;
    for (uint32_t index = 0; index < terms->count; index++) {
        const Expression *term = terms->items[index];
        bool is_recurrence = is_recurrence_of(term, loop);
        if (!is_recurrence && !is_invariant(term, loop)) {
            terms->items[kept++] = term;
            continue;
        }
        last_absorbed = term;
        for (uint32_t degree = 0; degree < (is_recurrence ? term->count : 1); degree++) {
            const Expression *part = is_recurrence ? term->operands[degree] : term;
            if (degree < columns.count)
                columns.items[degree] = sum_of(evolution, columns.items[degree], part);
            else
                add_operand(&columns, part);
        }
    }
    bool merges = terms->count - kept > 1;
    terms->count = kept;
    add_operand(terms, merges ? recurrence_of(evolution, loop, columns.items, columns.count, 0) : last_absorbed);
    return merges;
}

static const Expression *split_coefficient(Evolution *evolution, const Expression *term, uint64_t *coefficient) {
    bool is_scaled = term->kind == EXPRESSION_PRODUCT && is_constant_expression(term->operands[0]);
    *coefficient = is_scaled ? term->operands[0]->number : 1;
    if (!is_scaled) return term;
    return term->count == 2 ? term->operands[1] : product_of_all(evolution, term->operands + 1, term->count - 1);
}

static const Expression *fold_like_terms(Evolution *evolution, const Operands *terms) {
    unsigned width = terms->items[0]->width;
    const Expression *cores[MOST_OPERANDS];
    const Expression *sole_terms[MOST_OPERANDS]; // null where several have the core
    uint64_t coefficients[MOST_OPERANDS];
    uint32_t count = 0;
    uint64_t constant = 0;
    for (uint32_t index = 0; index < terms->count; index++) {
        if (is_constant_expression(terms->items[index])) {
            constant += terms->items[index]->number;
            continue;
        }
        uint64_t coefficient;
        cores[count] = split_coefficient(evolution, terms->items[index], &coefficient);
        coefficients[count] = 0;
        uint32_t position = 0;
        while (cores[position] != cores[count]) position++;
        coefficients[position] += coefficient;
        sole_terms[position] = position == count ? terms->items[index] : NULL;
        count += position == count;
    }
    Operands result;
    start_operands(&result);
    for (uint32_t index = 0; index < count; index++) {
        uint64_t coefficient = coefficients[index] & low_mask(width);
        if (sole_terms[index])
            add_operand(&result, sole_terms[index]);
        else if (coefficient)
            add_operand(&result,
                        coefficient == 1 ? cores[index] : times_number(evolution, cores[index], (int64_t)coefficient));
    }
    if (!result.count || (constant & low_mask(width)))
        add_operand(&result, constant_expression(evolution, width, constant));
    return sorted_node(evolution, EXPRESSION_SUM, &result);
}

// The terms of a sum but its constant; anything else is a sum of one term.
static const Expression *const *variable_terms(const Expression *const *expression, uint32_t *count) {
    bool is_sum = (*expression)->kind == EXPRESSION_SUM;
    const Expression *const *terms = is_sum ? (*expression)->operands : expression;
    bool has_constant = is_constant_expression(terms[0]);
    *count = (is_sum ? (*expression)->count : 1) - has_constant;
    return terms + has_constant;
}

// The commonest sum needs no search for like terms, and no sorting.
static const Expression *add_constant(Evolution *evolution, const Expression *term, uint64_t number) {
    if (!number) return term;
    number = ((uint64_t)constant_term(term) + number) & low_mask(term->width);
    if (is_constant_expression(term)) return constant_expression(evolution, term->width, number);
    uint32_t count;
    const Expression *const *others = variable_terms(&term, &count);
    if (!number && count == 1) return others[0];
    Expression sum = {EXPRESSION_SUM, term->width, 0, term->is_pointer, count, .operands = others};
    if (!number) return unique_expression(evolution, sum);
    if (count == MOST_OPERANDS) return NULL;
    const Expression *terms[MOST_OPERANDS];
    terms[0] = constant_expression(evolution, term->width, number);
    memcpy(terms + 1, others, count * sizeof *terms);
    sum.count++;
    sum.operands = terms;
    return unique_expression(evolution, sum);
}

// Recurrences come last in a sum.
static bool has_recurrence_term(const Expression *term) {
    return (term->kind == EXPRESSION_SUM ? term->operands[term->count - 1] : term)->kind == EXPRESSION_RECURRENCE;
}

const Expression *sum_of_all(Evolution *evolution, const Expression *const *terms, uint32_t count) {
    for (uint32_t index = 0; count == 2 && index < 2; index++)
        if (is_constant_expression(terms[index]) && terms[!index] && !has_recurrence_term(terms[!index]))
            return add_constant(evolution, terms[!index], terms[index]->number);
    Operands flat;
    flatten(&flat, EXPRESSION_SUM, terms, count);
    if (flat.has_failed) return NULL;
    const Loop *loop = last_loop(evolution, &flat);
    if (loop && absorb_terms(evolution, loop, &flat))
        return flat.has_failed ? NULL : sum_of_all(evolution, flat.items, flat.count);
    return flat.count == 1 ? flat.items[0] : fold_like_terms(evolution, &flat);
}

const Expression *plus_number(Evolution *evolution, const Expression *a, int64_t number) {
    if (!a || !number) return a;
    return has_recurrence_term(a) ? sum_of(evolution, a, constant_expression(evolution, a->width, (uint64_t)number))
                                  : add_constant(evolution, a, (uint64_t)number);
}

// The sum or recurrence whose operands are those of `node` times `factor`.
static const Expression *distribute(Evolution *evolution, const Expression *node, const Expression *factor) {
    const Expression *scaled[MOST_OPERANDS];
    for (uint32_t index = 0; index < node->count; index++)
        scaled[index] = product_of(evolution, factor, node->operands[index]);
    if (node->kind == EXPRESSION_SUM) return sum_of_all(evolution, scaled, node->count);
    return recurrence_of(evolution, recurrence_loop(evolution, node), scaled, node->count, 0);
}

// {a,+,b} * {c,+,d} is {ac,+,ad + bc + bd,+,2bd}.
static const Expression *multiply_affine(Evolution *evolution, const Loop *loop, const Expression *const *x,
                                         const Expression *const *y) {
    const Expression *steps = product_of(evolution, x[1], y[1]);
    const Expression *middle[] = {product_of(evolution, x[0], y[1]), product_of(evolution, x[1], y[0]), steps};
    const Expression *operands[] = {product_of(evolution, x[0], y[0]), sum_of_all(evolution, middle, 3),
                                    times_number(evolution, steps, 2)};
    return recurrence_of(evolution, loop, operands, 3, 0);
}

// Multiplies one of the loop's recurrences by another factor that it can take in. Returns whether there was one.
static bool absorb_factor(Evolution *evolution, const Loop *loop, Operands *factors) {
    uint32_t position = 0;
    while (!is_recurrence_of(factors->items[position], loop)) position++;
    const Expression *recurrence = factors->items[position];
    for (uint32_t index = 0; index < factors->count; index++) {
        const Expression *factor = factors->items[index];
        bool are_affine = index != position && is_affine(factor, loop) && is_affine(recurrence, loop);
        if (!are_affine && !is_invariant(factor, loop)) continue;
        factors->items[position] = are_affine ? multiply_affine(evolution, loop, recurrence->operands, factor->operands)
                                              : distribute(evolution, recurrence, factor);
        factors->items[index] = factors->items[--factors->count];
        return true;
    }
    return false;
}

const Expression *product_of_all(Evolution *evolution, const Expression *const *factors, uint32_t count) {
    if (count == 1 || (count == 2 && is_number(factors[0], 1))) return as_integer(evolution, factors[count - 1]);
    if (count == 2 && is_constant_expression(factors[0]) && is_constant_expression(factors[1]))
        return constant_expression(evolution, factors[0]->width, factors[0]->number * factors[1]->number);
    if (count == 2 && is_constant_expression(factors[0]) && factors[0]->number && factors[1] &&
        factors[1]->kind == EXPRESSION_OPAQUE)
        return unique_expression(
            evolution, (Expression){EXPRESSION_PRODUCT, factors[0]->width, .count = 2,
                                    .operands = (const Expression *[]){factors[0], as_integer(evolution, factors[1])}});
    Operands flat;
    flatten(&flat, EXPRESSION_PRODUCT, factors, count);
    if (flat.has_failed) return NULL;
    unsigned width = flat.items[0]->width;
    uint64_t constant = 1;
    Operands rest;
    start_operands(&rest);
    for (uint32_t index = 0; index < flat.count; index++)
        if (is_constant_expression(flat.items[index]))
            constant = constant * flat.items[index]->number & low_mask(width);
        else
            add_operand(&rest, as_integer(evolution, flat.items[index]));
    if (rest.has_failed) return NULL;
    if (!constant || !rest.count) return constant_expression(evolution, width, constant);
    if (constant != 1) add_operand(&rest, constant_expression(evolution, width, constant));
    if (constant != 1 && rest.count == 2 && rest.items[0]->kind == EXPRESSION_SUM)
        return distribute(evolution, rest.items[0], rest.items[1]);
    const Loop *loop = last_loop(evolution, &rest);
    if (loop && absorb_factor(evolution, loop, &rest)) return product_of_all(evolution, rest.items, rest.count);
    return sorted_node(evolution, EXPRESSION_PRODUCT, &rest);
}

const Expression *times_number(Evolution *evolution, const Expression *a, int64_t number) {
    if (!a) return NULL;
    if (is_constant_expression(a)) return constant_expression(evolution, a->width, a->number * (uint64_t)number);
    return product_of(evolution, constant_expression(evolution, a->width, (uint64_t)number), a);
}

static const Expression *without_provenance(Evolution *evolution, const Expression *expression) {
    if (expression->kind == EXPRESSION_OPAQUE)
        return opaque_expression(evolution, (Value){(uint32_t)expression->number}, expression->width, false);
    const Expression *operands[MOST_OPERANDS];
    for (uint32_t index = 0; index < expression->count; index++)
        operands[index] = as_integer(evolution, expression->operands[index]);
    if (expression->kind == EXPRESSION_SUM) return sum_of_all(evolution, operands, expression->count);
    return recurrence_of(evolution, recurrence_loop(evolution, expression), operands, expression->count,
                         expression->no_wrap);
}

const Expression *as_integer(Evolution *evolution, const Expression *expression) {
    if (!expression || !expression->is_pointer) return expression;
    if (!expression->integer) node_of(evolution, expression)->integer = without_provenance(evolution, expression);
    return expression->integer;
}

static IntegerPredicate winning_predicate(ExpressionKind kind) {
    switch (kind) {
    case EXPRESSION_UMAX: return ICMP_UGE;
    case EXPRESSION_SMAX: return ICMP_SGE;
    case EXPRESSION_SMIN: return ICMP_SLE;
    default: return ICMP_ULE;
    }
}

const Expression *extreme_of(Evolution *evolution, ExpressionKind kind, const Expression *a, const Expression *b) {
    Operands all;
    flatten(&all, kind, (const Expression *[]){as_integer(evolution, a), as_integer(evolution, b)}, 2);
    if (all.has_failed) return NULL;
    Operands kept;
    start_operands(&kept);
    IntegerPredicate wins = winning_predicate(kind);
    for (uint32_t index = 0; index < all.count; index++) {
        const Expression *candidate = all.items[index];
        Range range = expression_range(evolution, candidate);
        for (uint32_t other = 0; candidate && other < kept.count; other++) {
            Range rival = expression_range(evolution, kept.items[other]);
            bool loses = kept.items[other] == candidate || compare_ranges(wins, rival, range) == TRUTH_TRUE;
            bool replaces = !loses && compare_ranges(wins, range, rival) == TRUTH_TRUE &&
                            (kind != EXPRESSION_SEQUENTIAL_UMIN || is_constant_expression(candidate));
            if (replaces) kept.items[other] = candidate;
            if (loses || replaces) candidate = NULL;
        }
        if (candidate) add_operand(&kept, candidate);
    }
    if (kind != EXPRESSION_SEQUENTIAL_UMIN || kept.count == 1) return sorted_node(evolution, kind, &kept);
    return unique_expression(evolution,
                             (Expression){(uint8_t)kind, a->width, .count = kept.count, .operands = kept.items});
}

// The ways to choose `chosen` of `total`, modulo 2 to the 64. Twos are counted apart, as only odd numbers have
// inverses.
static uint64_t binomial(uint64_t total, uint32_t chosen) {
    if (chosen > total) return 0;
    uint64_t odd_part = 1;
    unsigned twos = 0;
    for (uint32_t step = 1; step <= chosen; step++) {
        uint64_t factor = total - step + 1;
        odd_part *= (factor >> count_trailing_zeros(factor)) * inverse_of_odd(step >> count_trailing_zeros(step));
        twos += count_trailing_zeros(factor) - count_trailing_zeros(step);
    }
    return twos < 64 ? odd_part << twos : 0;
}

static const Expression *value_after_number(Evolution *evolution, const Expression *recurrence, uint64_t passes) {
    const Expression *value = recurrence->operands[0];
    for (uint32_t degree = 1; degree < recurrence->count; degree++)
        value = sum_of(evolution, value,
                       times_number(evolution, recurrence->operands[degree], (int64_t)binomial(passes, degree)));
    return value;
}

const Expression *value_after(Evolution *evolution, const Expression *expression, const Loop *loop,
                              const Expression *passes) {
    if (is_invariant(expression, loop)) return expression;
    if (!is_recurrence_of(expression, loop) || !passes) return NULL;
    if (expression->count > 3)
        return is_constant_expression(passes) ? value_after_number(evolution, expression, passes->number) : NULL;
    const Expression *const *operands = expression->operands;
    const Expression *linear = sum_of(
        evolution, operands[0],
        product_of(evolution, operands[1], resized(evolution, EXPRESSION_ZERO_EXTEND, passes, expression->width)));
    if (expression->count == 2) return linear;
    // With h = n / 2, n(n - 1) / 2 is h(2n - 2h - 1), which needs no wider type.
    passes = resized(evolution, EXPRESSION_ZERO_EXTEND, passes, MAX(passes->width, expression->width));
    const Expression *half =
        passes ? quotient_of(evolution, passes, constant_expression(evolution, passes->width, 2)) : NULL;
    const Expression *pairs =
        product_of(evolution, half,
                   plus_number(evolution, times_number(evolution, difference_of(evolution, passes, half), 2), -1));
    return sum_of(
        evolution, linear,
        product_of(evolution, operands[2], resized(evolution, EXPRESSION_ZERO_EXTEND, pairs, expression->width)));
}

int64_t constant_term(const Expression *expression) {
    if (expression && expression->kind == EXPRESSION_SUM) expression = expression->operands[0];
    return is_constant_expression(expression) ? signed_number(expression) : 0;
}

bool differ_by_constant(const Expression *a, const Expression *b, uint64_t *distance) {
    uint32_t counts[2];
    const Expression *const *terms[] = {variable_terms(&a, &counts[0]), variable_terms(&b, &counts[1])};
    *distance = (uint64_t)constant_term(a) - (uint64_t)constant_term(b);
    return a->width == b->width && counts[0] == counts[1] &&
           !memcmp(terms[0], terms[1], counts[0] * sizeof(Expression *));
}

// A sum or a product with a number takes two more nodes, and a sum is multiplied term by term.
bool has_room_for_terms(const Expression *sum, const Expression *scaled) {
    return sum->size + (scaled ? 3 * scaled->size : 0) + 2 <= LARGEST_EXPRESSION &&
           sum->count + (scaled ? scaled->count : 0) + 2 <= MOST_OPERANDS;
}
