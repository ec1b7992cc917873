// The state that the allocator's phases share.
//
// The code is a sequence of steps: a block's label, an instruction, a run of copies, or all of a block's terminators.
// Step N reads its inputs at point 2N and writes its results at point 2N + 1. Virtual registers that coalescing has
// joined are one variable. A variable's live range is divided into pieces, and each piece has one register or is the
// variable's memory. A transfer carries a value from one piece to another, and becomes code if their places differ.
// Its two points say where:
//
//     2N - 1 to 2N         before step N
//     2N to 2N + 1         the copies of step N; if that is another instruction, a store just before it
//     any to a label's     on an edge of the graph
#pragma once

#include "codegen/allocate/allocate.h"
#include "codegen/allocate/range.h"

typedef struct Mention Mention;
typedef struct Piece Piece;
typedef struct Variable Variable;
typedef struct Tenancy Tenancy;
typedef struct FlowEdge FlowEdge;
typedef struct BlockSpan BlockSpan;
typedef struct Circuit Circuit;

#define UNAFFORDABLE 1e30f

struct FlowEdge {
    BlockSpan *from, *to;
    FlowEdge *next_out; // of the same block
    uint32_t position;  // among the predecessors of `to`
    Point departure;    // the last point of `from`, or for a landing pad the point where the call clobbers
    float cycle_price;
    uint32_t stamp;
    bool is_critical;
    bool needs_jump; // a block on it could not stand before its target, as one from a table or into a loop can
    bool has_moves;
};

struct BlockSpan {
    MachineBlock *block;
    Point first, last;
    float cycle_price;
    uint32_t in_count;
    FlowEdge *in; // one for each predecessor
    FlowEdge *out;
    Circuit *circuit;              // the innermost around it, or null; see live_ranges.c
    RegisterMask open_units;       // if not 0, the piece being split needs no fragment for the block's end alone
    Point level_first, level_last; // of the run of neighbouring blocks that have its loop depth
    uint32_t last_fragment;        // of the piece being split
    uint32_t first_transfer;       // those of its phis are together, phi by phi
    uint32_t stamp;
    bool has_back_edge; // it or a later block leads to it
};

typedef struct {
    MachineInstruction *first; // null for a label, and for the end of a block with no terminator
    BlockSpan *span;
} Step;

typedef enum {
    MENTION_OPERAND,  // needs a register
    MENTION_TRANSFER, // one end of a transfer
    MENTION_HINT,     // would best have the register of the other end
    MENTION_DROPPED,
} MentionKind;

// A place where a piece matters.
struct Mention {
    Mention *next;
    union {
        Variable *variable; // until coalescing ends
        Piece *piece;
    };
    union {
        Operand *operand;
        Mention *other;
    };
    Point point;
    uint8_t kind;
    uint8_t register_class; // of an operand
    bool reads;             // of a transfer, the source
    bool writes;            // of a transfer, the destination
    float weight;           // the price of the two ends having different registers
    uint16_t part;          // the sub-register that a hint is about
    bool prefers_short;
    uint8_t pin; // of a tuple's member, the one register that will do
};

typedef struct {
    Mention from, to;
    FlowEdge *edge; // or null
} Transfer;

static inline const Transfer *transfer_of(const Mention *end) {
    return (const Transfer *)(end->reads ? end : end->other);
}

// An input that must be in the register of an output.
typedef struct {
    Mention *input, *output;
    Mention *alternative; // an input that may trade places with it, or null
    bool needs_copy;
} Tie;

// Those mentions of a piece that have another end, and so make one register better than another.
typedef struct {
    Mention *const *items;
    uint32_t count;
} Partners;

typedef struct {
    Mention *members[LONGEST_TUPLE];
    unsigned count;
} Tuple;

struct Piece {
    Range range;
    Mention *mentions; // by increasing point
    Variable *variable;
    Piece *next; // of the same variable
    Partners partners;
    RegisterMask allowed; // by the classes of its operands
    RegisterMask unfixed; // what unfixed_units gives; until that is asked, all of its class
    float spill_price;    // of its living in memory
    float long_price;     // of its having a register outside the short class
    float saved_price;    // of its having a callee-saved register before the prologue
    float weight;         // a heavier piece may evict a lighter one
    uint32_t index;
    uint32_t stamp;
    uint8_t reg;        // 0 in memory, or while it waits
    uint8_t generation; // how often it has been split, other than at loops
    uint8_t reach;      // see split.c
    uint8_t evictions;
    bool knows_unfixed : 1;
    bool is_outside_loops : 1; // the loops that use it have been split off
    bool is_split : 1;         // other pieces have taken its place
    bool is_minimal : 1;       // one instruction needs it, so it cannot be split
};

struct Variable {
    Variable *leader; // the variable that it has been joined to, or null
    Range range;
    Mention *mentions;              // until coalescing ends, the latest first
    MachineInstruction *definition; // if it is rematerializable
    Piece *pieces;                  // a piece that has been split stays here, with no register
    Piece *memory;                  // null until it is needed
    Point defined_at;               // 0 until the scan meets it; the entry's label defines nothing
    uint32_t slot;                  // one more than the index of its frame slot, or 0
    Cost recomputation;
    uint8_t register_class; // the widest
    uint8_t pin;            // the register that tuples have set aside for all of its range
    bool is_listed;         // for its first piece
    bool is_global;         // before coalescing: mentioned outside the block of its definition, or before it
};

// Where each register unit is taken, within one word of 64 points.
typedef struct {
    RegisterMask touched; // the others are free throughout
    uint64_t points[];    // for the units up to the last bank that is in play
} UnitWords;

typedef struct {
    char *rows; // a UnitWords for each word
    size_t row_size;
} UnitTable;

typedef struct {
    Point from_point, to_point;
    FlowEdge *edge;
    const Piece *from, *to;
} Move;

typedef struct {
    uint16_t length_bias;      // added to a piece's length before its price is divided by that
    bool shuns_long_saved;     // saves no register outside the short class, unless an instruction needs it
    bool opens_freely;         // saves a register even for a piece that would be cheaper in memory
    bool takes_heaviest_first; // and not the longest
} Strategy;

typedef struct {
    MachineFunction *function;
    const RegisterFile *file;
    Arena *arena;
    Strategy strategy;
    float byte_price;
    RegisterMask in_play;    // the allocatable units of the classes that the function uses
    RegisterMask long_units; // those that could be in the short class, and are not
    uint32_t stamp;

    BlockSpan *spans; // by block index
    VECTOR(Step) steps;
    Variable *variables;            // by virtual register
    VECTOR(Mention *) mentions;     // in the order of the code
    VECTOR(Mention *) tie_mentions; // likewise, those of the copies that ties need
    VECTOR(Mention *) hints;        // their sources
    VECTOR(Transfer *) transfers;
    VECTOR(Tie) ties;
    VECTOR(Tuple) tuples;
    SiteVector obsolete; // instructions that go when the checker has seen them
    Variable *physical[FIRST_VIRTUAL_REGISTER];
    VECTOR(Piece *) pieces;
    VECTOR(Mention *) partners; // of one piece after another

    UnitTable fixed;     // by physical registers in the code, and clobbers
    UnitTable taken;     // by those and by pieces
    Tenancy **tenants;   // by word, and then by unit
    uint32_t unit_count; // of the rows of those three
    uint32_t tenant_counts[64];
    RegisterMask ascending[MAX_REGISTER_CLASSES]; // see ascending_units
    RegisterMask saved;                           // the callee-saved units in use
    RegisterMask given;                           // those that count as in use from the start
    bool has_split;
    bool has_levels; // of its spans, which only the splitting of loops needs

    VECTOR(Move) moves;
} Allocator;

// The words of a bit vector over all points.
static inline uint32_t point_word_count(const Allocator *allocator) {
    return allocator->steps.count / 32 + 1;
}

static inline BlockSpan *span_at(const Allocator *allocator, Point point) {
    return allocator->steps.items[point / 2].span;
}

static inline const RegisterClass *class_of_piece(const Allocator *allocator, const Piece *piece) {
    return &allocator->file->classes[piece->variable->register_class];
}

// What an operand allows.
static inline RegisterMask units_for_operand(const RegisterFile *file, const Mention *mention) {
    return mention->pin ? file->units[mention->pin] : file->classes[mention->register_class].units;
}

// Whether the variable is a physical register or is only ever recomputed. Those are one piece with no range.
static inline bool is_fixed(const Variable *variable) {
    return variable->pieces && !variable->range.count;
}

static inline bool is_memory(const Piece *piece) {
    return piece == piece->variable->memory;
}

// Whether the mention is an operand of an instruction or of a copy.
static inline bool is_in_instruction(const Mention *mention) {
    if (mention->kind != MENTION_TRANSFER) return mention->kind == MENTION_OPERAND;
    return mention->point / 2 == mention->other->point / 2 &&
           mention->other->piece->variable != mention->piece->variable;
}

// Prices weigh bytes against cycles as the function's goal asks.
static inline float price_of(const Allocator *allocator, Cost cost, float cycle_price) {
    return (float)cost.bytes * allocator->byte_price + (float)cost.cycles * cycle_price;
}

static inline float price_at(const Allocator *allocator, Cost cost, Point point) {
    return price_of(allocator, cost, span_at(allocator, point)->cycle_price);
}

// The price, or else 0. It takes no branch.
static inline float price_if(bool condition, float price) {
    const float prices[] = {0, price};
    return prices[condition];
}

// Code on a critical edge needs a block of its own.
static inline float transfer_price(const Allocator *allocator, Cost cost, const FlowEdge *edge, Point point) {
    if (!edge) return price_at(allocator, cost, point);
    Cost jump = {2 * edge->is_critical, 2 * edge->needs_jump};
    return price_of(allocator, (Cost){cost.bytes + jump.bytes, cost.cycles + jump.cycles}, edge->cycle_price);
}

static inline Cost add_costs(Cost a, Cost b) {
    return (Cost){a.bytes + b.bytes, a.cycles + b.cycles};
}

static inline bool needs_slot(const Variable *variable) {
    return variable->memory && variable->memory->mentions && !variable->definition;
}

static inline Cost reload_cost(const Allocator *allocator, const Variable *variable) {
    return variable->definition ? variable->recomputation : allocator->file->classes[variable->register_class].load;
}

// Paths are short, and the first step takes no branch.
static inline Variable *leader_of(Variable *variable) {
    Variable *const steps[] = {variable, variable->leader};
    variable = steps[variable->leader != NULL];
    while (UNLIKELY(variable->leader)) {
        if (variable->leader->leader) variable->leader = variable->leader->leader;
        variable = variable->leader;
    }
    return variable;
}

// Pieces are mostly taken in order. In a huge function their mentions have left the caches by then.
static ALWAYS_INLINE void fetch_later_piece(const Allocator *allocator, const Piece *piece) {
    enum { AHEAD = 24 };
    if (piece->index + AHEAD < allocator->pieces.count)
        fetch_near(allocator->pieces.items[piece->index + AHEAD]->mentions, 0);
}

// Runs the phases from scan_function to rewrite_function, which leave the code as the checker needs it.
Allocator *run_allocation(MachineFunction *function, const RegisterFile *file);

// Removes the phis and the obsolete instructions.
void finish_allocation(Allocator *allocator);

// The phases, in order.

// Gives every input a definition, and turns the phis of a block with one predecessor into copies.
void normalize_phis(MachineFunction *function, const RegisterFile *file, MachineBlock *block);

// In a huge function, keeps in memory the long-lived values that have no chance of a register.
void thin_out_crowds(MachineFunction *function, const RegisterFile *file);

void scan_function(Allocator *allocator);
void find_live_ranges(Allocator *allocator);
void coalesce(Allocator *allocator);
void place_tuples(Allocator *allocator);
void assign_registers(Allocator *allocator);
void improve_assignment(Allocator *allocator);
void plan_moves(Allocator *allocator);
float price_of_plan(Allocator *allocator);
void assign_slots(Allocator *allocator);
void place_debug_bindings(Allocator *allocator);
void rewrite_function(Allocator *allocator);

// Makes each landing pad that has gained an ordinary predecessor an ordinary block, behind a new landing pad.
void separate_landing_pads(MachineFunction *function, const RegisterFile *file);

// graph.c

// Null if the block has none.
MachineInstruction *first_terminator(const MachineFunction *function, const RegisterFile *file,
                                     const MachineBlock *block);

// Makes the branches and the call of `from` that lead to a block lead to `replacements[its index]`, where that is set.
// The edge list of `from` follows; predecessor lists are the caller's.
void redirect_edges(MachineFunction *function, const RegisterFile *file, MachineBlock *from,
                    MachineBlock *const *replacements);

// A new block that jumps to `to`, which does not list it as a predecessor yet.
MachineBlock *create_jump_block(MachineFunction *function, const RegisterFile *file, MachineBlock *to, float frequency);

// pieces.c

Piece *create_piece(Allocator *allocator, Variable *variable);
Piece *memory_of(Allocator *allocator, Variable *variable);

// A variable that stands for a rematerializable one at a single transfer. It is never live, and is all memory.
Variable *create_recomputed_twin(Allocator *allocator, const Variable *variable);

// Sets what follows from the piece's range and mentions.
void measure_piece(Allocator *allocator, Piece *piece);

// Brings the piece of an operand in line with the pin that the operand has been given.
void confine_piece(Allocator *allocator, const Mention *operand);

// Links two new mentions, which are in no list yet.
Transfer *create_transfer(Allocator *allocator, unsigned register_class, Point from, Point to, FlowEdge *edge);

// A slot is aligned to its whole size if that costs nothing, since the frame is realigned anyway.
static inline Operand create_spill_slot(MachineFunction *function, uint32_t size) {
    return create_frame_slot(function, (FrameSlot){SLOT_SPILL, size, MIN(size, MAX(function->frame.realignment, 8))});
}

// split.c and regions.c. Each replaces the piece by smaller ones, which are appended to the allocator's.

void split_around_others(Allocator *allocator, Piece *piece);

// Returns false, and changes nothing, unless a loop that is much shorter than the piece has enough use for it.
bool split_off_loops(Allocator *allocator, Piece *piece);

// Splits off the part before the prologue, if the rest needs a callee-saved register.
void split_at_prologue(Allocator *allocator, Piece *piece);

// parallel_moves.c

typedef struct MoveResolver MoveResolver;
MoveResolver *create_move_resolver(Allocator *allocator);

// Inserts code that does all the moves at once, and changes no other register but those of `spare`.
void emit_parallel_moves(MoveResolver *resolver, const Move *moves, uint32_t count, RegisterMask spare,
                         MachineBlock *block, MachineInstruction *before);
