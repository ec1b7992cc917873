// The graph in which both vectorizers describe what one lane computes. It is simplified as it is made, priced for a
// number of lanes, and then turned into instructions.
//
// An integer node has no type: it is a 64-bit number with a known range. A scalar of n bits is stood for by any node
// with the same low n bits, so truncation is nothing, and an extension is a node only where the range needs it. That
// undoes C's promotions, lets patterns match whatever types they were written in, and leaves the width of each node's
// lanes to be chosen last.
#pragma once

#include "analysis/range.h"
#include "analysis/value_facts.h"

enum { MOST_LANES = 16, NOT_VECTORIZABLE = 1 << 16 };

// A node's operation is one of these or an Opcode. OP_ZEXT and OP_SEXT extend from the node's `bits`. Any other Opcode
// with `bits` is done in lanes of just that width.
enum {
    NODE_NUMBER = OPCODE_COUNT, // for a float, its bits
    NODE_SCALARS,               // `source` is `number` values: one for all lanes, or one for each
    NODE_INPUT,     // lanes of `bits`, which the graph's owner supplies; `number` is 1 if they are all alike
    NODE_INDUCTION, // the owner supplies it too, in the width that is chosen
    NODE_PREVIOUS,  // its first input in the pass before, or at first its second; also supplied
    NODE_PARTIAL,   // a reduction's result so far, which no root may need
    NODE_COPY,
    NODE_DISTANCE, // the greater input less the smaller
    NODE_SATURATE, // the nearest number that fits `bits`, signed if `detail` is set
};

// A vector unit may flush denormal numbers to zero. No one flag allows that, but -ffast-math, which gives these, does.
enum { FLOAT_FREEDOMS = FLAG_REASSOCIATE | FLAG_APPROXIMATE };

static inline bool has_float_freedoms(const Instruction *instruction) {
    return (instruction->flags & FLOAT_FREEDOMS) == FLOAT_FREEDOMS;
}

typedef enum { LANES_INTEGER, LANES_MASK, LANES_FLOAT } LaneKind;

// Lanes, and how they are extended.
typedef struct {
    uint8_t width;
    bool is_signed;
} Fit;

typedef struct Node Node;

struct Node {
    // These are its identity.
    uint8_t opcode, kind, bits, detail;
    uint16_t flags; // of a float operation
    Node *inputs[3];
    int64_t number;
    void *source;

    int64_t low, high;
    uint32_t serial;
    uint32_t partials; // a bit for each NODE_PARTIAL that it depends on
    bool is_invariant;

    // Set by choose_widths.
    uint16_t uses;
    uint8_t demanded; // the low bits that its users look at
    uint8_t wanted;   // the narrowest lanes in which a user reads it
    uint8_t natural;  // the narrowest lanes that it is computed from
    Fit held;         // for a mask, that of its comparison

    uint8_t mark; // free for one walk
    Value vector; // once it is built
};

typedef VECTOR(Node *) NodeVector;

// A node that the owner needs in lanes of `width`.
typedef struct {
    Node *node;
    unsigned width;
} Root;

// A reduction, which joins a term from each lane.
typedef struct {
    Opcode join;
    Type type;
    Node *term;
    Fit held;          // the accumulator's lanes
    Value accumulator; // one register, whatever the number of lanes
} Total;

// It lives in the function's scratch arena.
typedef struct {
    Function *function;
    FactCache *facts;
    bool has_failed;      // something cannot be done in lanes, and the nodes mean nothing
    bool has_split_words; // some words are put together from inputs that are bytes
    NodeVector nodes;     // each after its inputs
    IntegerMap by_hash;
    VECTOR(Root) roots;
    VECTOR(Total *) totals;
    NodeVector order; // those that are needed, as they will be built
} Graph;

#define FOR_EACH_INPUT(input, node)                                                                                    \
    for (Node *const *input##_at = (node)->inputs, *input; input##_at < (node)->inputs + 3 && (input = *input##_at);   \
         input##_at++)

static inline bool is_number_node(const Node *node, int64_t number) {
    return node->opcode == NODE_NUMBER && node->number == number;
}

static inline bool is_extension_node(const Node *node) {
    return node->opcode == OP_ZEXT || node->opcode == OP_SEXT;
}

// A distance is unsigned, though it is held in the lanes that its inputs are compared in.
static inline bool is_held_signed(const Node *node) {
    return node->held.is_signed && node->opcode != NODE_DISTANCE;
}

static inline int64_t lowest_of(Fit fit) {
    return fit.is_signed ? ~(int64_t)low_mask(fit.width - 1) : 0;
}

static inline int64_t highest_of(Fit fit) {
    return (int64_t)low_mask(fit.width - fit.is_signed);
}

static inline bool node_fits(const Node *node, Fit fit) {
    return node->low >= lowest_of(fit) && node->high <= highest_of(fit);
}

static inline unsigned lane_width_for(unsigned bits) {
    return 1U << bit_length(MAX(bits, 8U) - 1);
}

// graph.c

// Whether vectors of this type are worth considering.
bool is_lane_type(Type type);

// The narrowest lanes that hold every number of both nodes.
Fit joint_fit(const Node *a, const Node *b);

// The node equal to `model`. A leaf comes with its range, and for any other that is worked out.
Node *add_node(Graph *graph, Node model);
void find_range(Node *node);

// Fails the graph, and gives a node with which to go on.
Node *give_up(Graph *graph);

Node *number_node(Graph *graph, int64_t number);

// A leaf for a value of `type` of which nothing is known.
Node typed_leaf(unsigned opcode, Type type, void *source);

// For one value in all lanes, or one for each.
Node *scalars_node(Graph *graph, const Value *values, unsigned count, bool is_invariant);

// For integer arithmetic, logic, and shifts by a number, with what is trivial folded.
Node *binary_node(Graph *graph, Opcode opcode, Node *left, Node *right);

static inline Node *node_with_number(Graph *graph, Opcode opcode, Node *left, int64_t right) {
    return binary_node(graph, opcode, left, number_node(graph, right));
}

// The node without the extensions that leave its low `bits` alone.
Node *without_extensions(Node *node, unsigned bits);

// The number that the low bits of `node` are.
Node *extended_node(Graph *graph, Node *node, Fit from);

// lift.c

// What a pure instruction gives for these inputs; it fails the graph if that cannot be done in lanes. Its first
// operand has the type `source`.
Node *lift_instruction(Graph *graph, const Instruction *instruction, Type source, Node *const *inputs);

// idioms.c

// A select of `type`, with the float flags of the instruction that it stands for.
Node *select_node(Graph *graph, Node *condition, Node *chosen, Node *other, Type type, unsigned flags);

// `opcode` is OP_SMIN or OP_SMAX, or for floats OP_MINIMUM or OP_MAXIMUM.
Node *extreme_node(Graph *graph, Opcode opcode, Node *left, Node *right);

Node *absolute_node(Graph *graph, Node *node);

// A node whose lowest byte is that byte of `node`.
Node *byte_node(Graph *graph, Node *node, unsigned byte);

// widths.c

// Once the roots and totals are listed: fills in `order`, and gives each node the narrowest lanes that pay.
void choose_widths(Graph *graph);

// The lanes in which a node reads one of its inputs.
unsigned input_width(const Node *user, const Node *input);

// The lanes in which a NODE_SATURATE reads its input. They are wider than its own, even if the input has narrowed.
Fit unsaturated_fit(const Node *saturation);
