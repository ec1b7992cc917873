// Replaces a tree of and, or, xor and selects of truth values, over at most three leaves, by the shortest formula with
// the same truth table. Where the leaves are comparisons, rows that one rules out for another are free.
#include "analysis/implication.h"
#include "opt/combine/sweep.h"

enum { MOST_LEAVES = 3, MOST_NODES = 16, MOST_DEPTH = 4, TABLES = 256, ALL_ROWS = TABLES - 1, IMPOSSIBLE = 100 };

static const uint8_t LEAF_TABLES[MOST_LEAVES] = {0xaa, 0xcc, 0xf0};

static const struct {
    uint8_t opcode, left, right;
} FORMULAS[TABLES] = {
#include "logic_formulas.inc"
};

typedef struct {
    Value value;
    uint8_t table;
    uint8_t dying_uses;
    uint8_t cost; // the instructions that stay alive only if the result uses it
    bool is_leaf;
    bool is_sound; // if it is poison, so is the root
} TreeNode;

typedef struct {
    Function *function;
    unsigned count, leaf_count;
    bool is_too_large, has_repeat;
    TreeNode nodes[MOST_NODES]; // each after its operands
    TreeNode *leaves[MOST_LEAVES];
} Tree;

static TreeNode *find_node(Tree *tree, Value value) {
    for (TreeNode *node = tree->nodes; node < tree->nodes + tree->count; node++)
        if (SAME(node->value, value)) return node;
    return NULL;
}

static bool is_logic(const Function *function, Value value) {
    Opcode opcode = opcode_of(function, value);
    if (opcode != OP_SELECT) return opcode >= OP_AND && opcode <= OP_XOR;
    return SAME(type_of(function, value), type_of(function, operand(function, value, 0)));
}

static unsigned gather(Tree *tree, Value value, bool is_sound, unsigned depth) {
    const Function *function = tree->function;
    const Instruction *instruction = instruction_of(function, value);
    if (instruction->opcode == OP_CONSTANT || instruction->opcode == OP_WIDE_CONSTANT) {
        if (is_literal(function, instruction, 0)) return 0;
        if (is_literal(function, instruction, -1)) return ALL_ROWS;
    }
    TreeNode *seen = find_node(tree, value);
    if (seen) {
        tree->has_repeat = true;
        seen->is_sound |= is_sound;
        return seen->table;
    }
    TreeNode node = {value, .is_leaf = !depth || !is_logic(function, value), .is_sound = is_sound};
    if (!node.is_leaf) {
        Opcode opcode = instruction->opcode;
        unsigned inputs[3] = {0};
        FOR_EACH_OPERAND(input, function, value)
            if (!tree->is_too_large)
                inputs[input_at.index] =
                    gather(tree, input, is_sound && (opcode != OP_SELECT || !input_at.index), depth - 1);
        node.table = (uint8_t)(opcode == OP_AND   ? inputs[0] & inputs[1]
                               : opcode == OP_OR  ? inputs[0] | inputs[1]
                               : opcode == OP_XOR ? inputs[0] ^ inputs[1]
                                                  : (inputs[0] & inputs[1]) | (~inputs[0] & inputs[2]));
    }
    if ((tree->is_too_large |= tree->count == MOST_NODES || (node.is_leaf && tree->leaf_count == MOST_LEAVES)))
        return 0;
    if (node.is_leaf) {
        node.table = LEAF_TABLES[tree->leaf_count];
        tree->leaves[tree->leaf_count++] = &tree->nodes[tree->count];
    }
    tree->nodes[tree->count++] = node;
    return node.table;
}

static bool dies(const Tree *tree, const TreeNode *node) {
    return node == &tree->nodes[tree->count - 1] || node->dying_uses == use_count(tree->function, node->value);
}

// Returns the instructions that die with the root.
static unsigned count_costs(Tree *tree) {
    const Function *function = tree->function;
    unsigned total = 0;
    for (TreeNode *node = tree->nodes + tree->count; node-- > tree->nodes;) {
        if (!dies(tree, node) || node->is_leaf) continue;
        total++;
        FOR_EACH_OPERAND(input, function, node->value)
            if (find_node(tree, input)) find_node(tree, input)->dying_uses++;
    }
    for (TreeNode *node = tree->nodes; node < tree->nodes + tree->count; node++) {
        if (!dies(tree, node) || node->is_leaf) continue;
        node->cost = 1;
        FOR_EACH_OPERAND(input, function, node->value)
            if (find_node(tree, input)) node->cost += find_node(tree, input)->cost;
    }
    return total;
}

// The rows that `premise` rules out for `question`.
static unsigned excluded_rows(Function *function, const TreeNode *premise, const TreeNode *question) {
    unsigned rows = 0;
    for (unsigned truth = 0; truth < 2; truth++) {
        int answer = implied_truth(function, premise->value, truth, question->value);
        if (answer >= 0)
            rows |= (truth ? premise->table : ~premise->table) & (answer ? ~question->table : question->table);
    }
    return rows & ALL_ROWS;
}

static unsigned possible_rows(Tree *tree) {
    unsigned rows = ALL_ROWS;
    for (unsigned first = 0; first < tree->leaf_count; first++) {
        for (unsigned second = 0; second < first; second++) {
            const TreeNode *a = tree->leaves[first];
            const TreeNode *b = tree->leaves[second];
            if (opcode_of(tree->function, a->value) != OP_ICMP || opcode_of(tree->function, b->value) != OP_ICMP)
                continue;
            // Nothing may be concluded by way of a leaf that is poison while the root is not.
            if (tree->leaf_count > 2 && !(a->is_sound && b->is_sound)) continue;
            unsigned kept = ~(excluded_rows(tree->function, a, b) | excluded_rows(tree->function, b, a)) & ALL_ROWS;
            if (kept & a->table && kept & ~a->table && kept & b->table && kept & ~b->table) rows &= kept;
        }
    }
    return rows;
}

// The cheapest node, other than the root, that has this table and may be used.
static const TreeNode *reusable_node(const Tree *tree, unsigned table) {
    const TreeNode *best = NULL;
    for (const TreeNode *node = tree->nodes; node < tree->nodes + tree->count - 1; node++)
        if (node->table == table && node->is_sound && (!best || node->cost < best->cost)) best = node;
    return best;
}

static unsigned formula_cost(const Tree *tree, unsigned table);

static unsigned fresh_cost(const Tree *tree, unsigned table) {
    if (table == 0 || table == ALL_ROWS) return 0;
    if (!FORMULAS[table].opcode) return IMPOSSIBLE;
    return 1 + formula_cost(tree, FORMULAS[table].left) + formula_cost(tree, FORMULAS[table].right);
}

static unsigned formula_cost(const Tree *tree, unsigned table) {
    const TreeNode *node = reusable_node(tree, table);
    unsigned fresh = fresh_cost(tree, table);
    return node ? MIN(node->cost, fresh) : fresh;
}

static Value build_formula(Builder *builder, const Tree *tree, unsigned table, Type type) {
    if (table == 0 || table == ALL_ROWS) return signed_constant(builder->function, type, table ? -1 : 0);
    const TreeNode *node = reusable_node(tree, table);
    if (node && node->cost <= fresh_cost(tree, table)) return node->value;
    Value left = build_formula(builder, tree, FORMULAS[table].left, type);
    return build_binary(builder, FORMULAS[table].opcode, left,
                        build_formula(builder, tree, FORMULAS[table].right, type));
}

static unsigned count_nots(const Tree *tree) {
    unsigned count = 0;
    for (const TreeNode *node = tree->nodes; node < tree->nodes + tree->count; node++)
        count += opcode_of(tree->function, node->value) == OP_XOR &&
                 is_constant(tree->function, operand(tree->function, node->value, 1));
    return count;
}

static Value shorten(Builder *builder, Tree *tree, Value root, unsigned table) {
    for (unsigned leaf = 0; leaf < tree->leaf_count; leaf++)
        tree->leaves[leaf]->is_sound =
            tree->leaves[leaf]->is_sound || poison_implies(tree->function, tree->leaves[leaf]->value, root);
    unsigned rows = possible_rows(tree);
    if (rows == ALL_ROWS && !tree->has_repeat && count_nots(tree) < 2) return NO_VALUE;
    unsigned best = TABLES;
    unsigned best_cost = count_costs(tree);
    // Visits each subset of the free rows.
    unsigned free = ~rows & ALL_ROWS;
    unsigned subset = 0;
    do {
        unsigned candidate = (table & rows) | subset;
        unsigned cost = formula_cost(tree, candidate);
        if (cost < best_cost || (best < TABLES && (candidate == 0 || candidate == ALL_ROWS)))
            best = candidate, best_cost = cost;
        subset = (subset - free) & free;
    } while (subset);
    return best < TABLES ? build_formula(builder, tree, best, type_of(tree->function, root)) : NO_VALUE;
}

// A select within an arm of another, whose condition is settled there.
static Value bypass_inner_select(Builder *builder, Value value) {
    Function *function = builder->function;
    Instruction select = resolved_instruction(function, value);
    for (unsigned arm = 1; arm <= 2; arm++) {
        Value inner = select.operands[arm];
        if (opcode_of(function, inner) != OP_SELECT) continue;
        int truth = implied_truth(function, select.operands[0], arm == 1, operand(function, inner, 0));
        if (truth < 0) continue;
        select.operands[arm] = operand(function, inner, truth ? 1 : 2);
        return build(builder, select);
    }
    return NO_VALUE;
}

Value combine_logic(Builder *builder, Value value) {
    Function *function = builder->function;
    Value bypass = opcode_of(function, value) == OP_SELECT ? bypass_inner_select(builder, value) : NO_VALUE;
    if (bypass.index || !is_logic(function, value)) return bypass;
    bool is_worth_trying = SAME(lane_type(type_of(function, value)), TYPE_I1);
    FOR_EACH_OPERAND(input, function, value) is_worth_trying |= is_logic(function, input);
    for (unsigned depth = MOST_DEPTH; is_worth_trying && depth; depth--) {
        Tree tree;
        tree.function = function, tree.count = tree.leaf_count = 0, tree.is_too_large = tree.has_repeat = false;
        unsigned table = gather(&tree, value, true, depth);
        if (!tree.is_too_large) return shorten(builder, &tree, value, table);
    }
    return NO_VALUE;
}
