// Lowers the instructions whose form differs from LLVM's. Each checks what its lowering relies on, and leaves the rest
// to the verifier. The only folding is what makes an address or a number one constant, and what drops casts that change
// nothing.
#include "ir/verify.h"
#include "llvm/import/importer.h"

Value import_expression(Importer *importer, Instruction instruction) {
    Value value = create_value(importer->function, instruction);
    const char *fault = instruction_fault(importer->function, value);
    if (fault) fail_input("in a constant '%s': %s", opcode_name(instruction.opcode), fault);
    importer->has_expressions = true;
    return value;
}

Value forward_value(Importer *importer, Type type) {
    if (type_is_void(type)) fail_input("a value cannot have the type void");
    importer->forward_count++;
    return create_value(importer->function, (Instruction){OP_ERASED, .type = type});
}

void resolve_forward_value(Importer *importer, Value forward, Value definition) {
    Function *function = importer->function;
    Type type = type_of(function, forward);
    if (!SAME(type, type_of(function, definition))) fail_input("a value was used earlier with another type");
    importer->forward_count--;
    // In unreachable code, a cast that changes nothing may be its own operand.
    bool is_circular = SAME(resolve(function, definition), forward);
    replace_value(function, forward, is_circular ? poison_constant(function, type) : definition);
}

static ALWAYS_INLINE Value import_flagged(Importer *importer, Instruction instruction, unsigned count, unsigned flags) {
    instruction.flags = (uint16_t)flags;
    return import_fixed(importer, instruction, count);
}

Value import_binary(Importer *importer, Opcode opcode, unsigned flags, Value left, Value right) {
    Function *function = importer->function;
    Type type = type_of(function, left);
    // An intrinsic's immediate argument may be written as one of the expressions that LLVM folds as it reads.
    if (importer->makes_constant && (opcode == OP_ADD || opcode == OP_SUB || opcode == OP_XOR) &&
        type_is_integer(type) && SAME(type, type_of(function, right)) && is_integer_constant(function, left) &&
        is_integer_constant(function, right)) {
        uint64_t one = constant_bits(function, left), other = constant_bits(function, right);
        return integer_constant(function, type,
                                opcode == OP_ADD   ? one + other
                                : opcode == OP_SUB ? one - other
                                                   : one ^ other);
    }
    return import_flagged(importer, make_binary(opcode, type, left, right), 2, flags);
}

Value import_compare(Importer *importer, Opcode opcode, unsigned predicate, unsigned flags, Value left, Value right) {
    Type compared = type_of(importer->function, left);
    Instruction compare =
        make_binary(opcode, type_is_vector(compared) ? type_with_lane(compared, TYPE_I1) : TYPE_I1, left, right);
    compare.detail = (uint8_t)predicate;
    return import_flagged(importer, compare, 2, flags);
}

Value import_select(Importer *importer, unsigned flags, Value condition, Value if_true, Value if_false) {
    Type type = type_of(importer->function, if_true);
    return import_flagged(importer, make_ternary(OP_SELECT, type, condition, if_true, if_false), 3,
                          type_has_floats(type) ? flags : 0);
}

static bool is_number_type(Type type) {
    return type_is_integer(type) || type_is_float(type);
}

Value import_cast(Importer *importer, Opcode opcode, unsigned flags, Value value, Type type) {
    Function *function = importer->function;
    Type source = type_of(function, value);
    if (opcode == OP_BITCAST && SAME(source, type)) return value;
    Opcode kind = opcode_of(function, value);
    if (importer->makes_constant && opcode == OP_BITCAST && (kind == OP_CONSTANT || kind == OP_FLOAT_CONSTANT) &&
        is_number_type(source) && is_number_type(type) && type_width(source) == type_width(type))
        return constant_from_words(function, type, &(uint64_t){constant_bits(function, value)});
    if (importer->makes_constant && kind == OP_CONSTANT &&
        ((opcode == OP_INTTOPTR && type_is_integer(source) && type_is_pointer(type)) ||
         (opcode == OP_PTRTOINT && type_is_pointer(source) && type_is_integer(type))))
        return integer_constant(function, type, constant_bits(function, value));
    return import_flagged(importer, make_unary(opcode, type, value), 1, flags);
}

// Truncates or extends to the width of `type`.
static Value resized(Importer *importer, Value value, Type type, Opcode extension) {
    Function *function = importer->function;
    unsigned width = type_width(type_of(function, value));
    if (width == type_width(type)) return value;
    if (is_integer_constant(function, value))
        return extension == OP_SEXT ? signed_constant(function, type, constant_signed(function, value))
                                    : integer_constant(function, type, constant_bits(function, value));
    return import_instruction(importer, make_unary(width < type_width(type) ? extension : OP_TRUNC, type, value));
}

Value import_address_cast(Importer *importer, Value pointer, Type type) {
    Type source = type_of(importer->function, pointer);
    if (!type_has_pointers(source) || !SAME(type, offset_type(importer->module, source)))
        fail_input("ptrtoaddr must turn a pointer into an integer as wide as its address");
    return import_cast(importer, OP_PTRTOINT, 0, pointer, type);
}

Value import_splat(Importer *importer, Value lane, Type type) {
    Function *function = importer->function;
    if (!type_is_vector(type) || !SAME(lane_type(type), type_of(function, lane)))
        fail_input("a splat needs a vector of its value's type");
    Value *members = NEW_UNINITIALIZED(importer->scratch, Value, type_lanes(type));
    for (unsigned index = 0; index < type_lanes(type); index++) members[index] = lane;
    if (importer->makes_constant || is_constant(function, lane))
        return import_aggregate(importer, type, members, type_lanes(type));
    Value poison = poison_constant(function, type);
    Value first = import_insert_element(importer, poison, lane, integer_constant(function, TYPE_I32, 0));
    return import_shuffle(importer, first, poison, zero_constant(function, type_with_lane(type, TYPE_I32)));
}

// The state of a getelementptr, whose steps are added in order, so that each keeps the flags of the whole.
typedef struct {
    Importer *importer;
    unsigned flags;
    Value pointer;
    Type offset_type; // of one lane
    uint64_t pending; // the sum of the constant steps that are not added yet
} Address;

static void add_offset(Address *address, Value offset) {
    Importer *importer = address->importer;
    Type pointer_type = type_of(importer->function, address->pointer);
    Type type = type_of(importer->function, offset);
    if (type_is_vector(pointer_type) && !type_is_vector(type))
        offset = import_splat(importer, offset, type_with_lane(pointer_type, type));
    address->pointer = import_binary(importer, OP_PTRADD, address->flags, address->pointer, offset);
}

static void add_pending_offset(Address *address) {
    Function *function = address->importer->function;
    unsigned width = MIN(type_width(address->offset_type), 64U);
    int64_t offset = sign_extend(address->pending, width);
    address->pending = 0;
    if (!offset) return;
    Value base = address->pointer;
    if (opcode_of(function, base) == OP_GLOBAL) {
        int64_t sum = sign_extend((uint64_t)offset + (uint64_t)global_offset(function, base), width);
        if (sum == (int32_t)sum) {
            address->pointer = global_constant(function, global_symbol(function, base), (int32_t)sum);
            return;
        }
    }
    Type type = type_of(function, base);
    if (is_integer_constant(function, base) && width == type_lane_bits(function->module, type))
        address->pointer = integer_constant(function, type, constant_bits(function, base) + (uint64_t)offset);
    else
        add_offset(address, signed_constant(function, address->offset_type, offset));
}

static void add_scaled_index(Address *address, Value index, uint64_t scale) {
    Importer *importer = address->importer;
    Function *function = importer->function;
    if (is_integer_constant(function, index)) {
        address->pending += (uint64_t)constant_signed(function, index) * scale;
        return;
    }
    Type type = type_with_lane(type_of(function, index), address->offset_type);
    scale &= low_mask(type_width(type));
    if (!scale) return;
    add_pending_offset(address);
    Value offset = resized(importer, index, type, OP_SEXT);
    unsigned flags = address->flags & (FLAG_NSW | FLAG_NUW);
    if (is_power_of_two(scale) && scale > 1 && bit_length(scale) < type_width(type))
        offset = import_binary(importer, OP_SHL, flags, offset,
                               integer_constant(function, type, count_trailing_zeros(scale)));
    else if (scale > 1)
        offset = import_binary(importer, OP_MUL, flags, offset, integer_constant(function, type, scale));
    add_offset(address, offset);
}

// The type of a getelementptr: a vector if any operand is one.
static Type address_type(const Function *function, const Value *operands, uint32_t count) {
    Type type = type_of(function, operands[0]);
    if (!type_has_pointers(type)) fail_input("getelementptr needs a pointer");
    for (uint32_t position = 1; position < count; position++) {
        Type index = type_of(function, operands[position]);
        if (!type_has_integers(index)) fail_input("the indices of getelementptr must be integers");
        if (!type_is_vector(index)) continue;
        Type shaped = type_with_lane(index, lane_type(type));
        if (type_is_vector(type) && !SAME(type, shaped)) fail_input("the vectors of getelementptr differ in length");
        type = shaped;
    }
    return type;
}

static uint64_t known_size(const Module *module, Type type) {
    if (type_is_scalable(type)) fail_input("the size of a scalable vector is not supported");
    if (type_is_void(type) || (type_kind(type) >= KIND_TOKEN && !type_is_aggregate(type)))
        fail_input("the type has no size");
    return type_size(module, type);
}

Value import_getelementptr(Importer *importer, unsigned flags, Type element, const Value *operands, uint32_t count) {
    Function *function = importer->function;
    Module *module = importer->module;
    Type type = address_type(function, operands, count);
    Address address = {importer, flags, operands[0], offset_type(module, lane_type(type))};
    if (!SAME(type, type_of(function, address.pointer)))
        address.pointer = import_splat(importer, address.pointer, type);
    for (uint32_t position = 1; position < count; position++) {
        Value index = operands[position];
        if (position > 1 && type_kind(element) == KIND_STRUCT) {
            const Aggregate *aggregate = aggregate_of(module, element);
            if (!is_integer_constant(function, index) || constant_bits(function, index) >= aggregate->count)
                fail_input("getelementptr must name a field of a struct by a constant");
            const Field *field = &aggregate->fields[constant_bits(function, index)];
            address.pending += field->offset;
            element = field->type;
            continue;
        }
        if (position > 1) {
            if (type_kind(element) != KIND_ARRAY && !type_is_vector(element))
                fail_input("getelementptr has too many indices");
            element = type_is_vector(element) ? lane_type(element) : aggregate_of(module, element)->fields[0].type;
        }
        if (!is_constant_equal_to(function, index, 0)) add_scaled_index(&address, index, known_size(module, element));
    }
    add_pending_offset(&address);
    return address.pointer;
}

static Type member_type(const Importer *importer, Value aggregate, uint64_t index) {
    Type type = type_of(importer->function, aggregate);
    if (!type_is_aggregate(type) || index >= type_member_count(importer->module, type) || index > UINT32_MAX)
        fail_input("an index names no member of the array or struct");
    return type_member(importer->module, type, index).type;
}

// Looks through the two insertions that make the result of an overflow intrinsic.
static Value extract_member(Importer *importer, Value aggregate, uint64_t index) {
    const Function *function = importer->function;
    Instruction extract = make_unary(OP_EXTRACT_VALUE, member_type(importer, aggregate, index), aggregate);
    extract.extra = (uint32_t)index;
    const Instruction *insert = instruction_of(function, aggregate);
    if (insert->opcode == OP_INSERT_VALUE && insert->detail)
        return operand(function, index ? aggregate : operand(function, aggregate, 0), 1);
    return import_instruction(importer, extract);
}

Value import_extract_value(Importer *importer, Value aggregate, const uint64_t *path, uint32_t length) {
    if (!length) fail_input("extractvalue needs an index");
    for (uint32_t step = 0; step < length; step++) aggregate = extract_member(importer, aggregate, path[step]);
    return aggregate;
}

// Recurses on the nesting of the type.
Value import_insert_value(Importer *importer, Value aggregate, Value member, const uint64_t *path, uint32_t length) {
    if (!length) fail_input("insertvalue needs an index");
    member_type(importer, aggregate, path[0]);
    if (length > 1)
        member =
            import_insert_value(importer, extract_member(importer, aggregate, path[0]), member, path + 1, length - 1);
    Instruction insert = make_binary(OP_INSERT_VALUE, type_of(importer->function, aggregate), aggregate, member);
    insert.extra = (uint32_t)path[0];
    return import_instruction(importer, insert);
}

Value import_extract_element(Importer *importer, Value vector, Value index) {
    Type type = type_of(importer->function, vector);
    if (!type_is_vector(type)) fail_input("extractelement needs a vector");
    return import_instruction(importer, make_binary(OP_EXTRACT_ELEMENT, lane_type(type), vector, index));
}

Value import_insert_element(Importer *importer, Value vector, Value lane, Value index) {
    return import_instruction(
        importer, make_ternary(OP_INSERT_ELEMENT, type_of(importer->function, vector), vector, lane, index));
}

Value import_shuffle(Importer *importer, Value left, Value right, Value mask) {
    Function *function = importer->function;
    Type mask_type = type_of(function, mask);
    Type source = type_of(function, left);
    if (!type_is_vector(source) || !type_is_vector(mask_type) || !SAME(lane_type(mask_type), TYPE_I32))
        fail_input("shufflevector needs two vectors and a vector of i32");
    int32_t *lanes = NEW_UNINITIALIZED(importer->scratch, int32_t, type_lanes(mask_type));
    for (unsigned lane = 0; lane < type_lanes(mask_type); lane++) {
        Value choice = opcode_of(function, mask) == OP_AGGREGATE ? operand(function, mask, lane) : mask;
        if (!is_undefined(function, choice) && !is_integer_constant(function, choice))
            fail_input("the mask of shufflevector must be constant");
        lanes[lane] = is_undefined(function, choice) ? -1 : (int32_t)constant_bits(function, choice);
    }
    Instruction shuffle = make_binary(OP_SHUFFLE, type_with_lane(mask_type, lane_type(source)), left, right);
    shuffle.extra = intern(importer->module, lanes, type_lanes(mask_type) * sizeof *lanes).index;
    return import_instruction(importer, shuffle);
}

static uint8_t alignment_detail(uint64_t alignment) {
    return (uint8_t)count_trailing_zeros(import_alignment(alignment));
}

// LLVM gives an alloca its type's preferred alignment, which may be above that of the ABI.
static uint64_t preferred_alignment(const Module *module, Type type) {
    while (type_kind(type) == KIND_ARRAY) type = type_member(module, type, 0).type;
    const LayoutRule *rule = NULL;
    if (type_kind(type) == KIND_STRUCT)
        rule = layout_rule(&module->layout, 'a', 0);
    else if (!type_is_pointer(type))
        rule = layout_rule(&module->layout,
                           type_is_vector(type)    ? 'v'
                           : type_is_integer(type) ? 'i'
                                                   : 'f',
                           (uint32_t)type_bits(module, type));
    return MAX(rule ? rule->preferred_alignment : 1, type_alignment(module, type));
}

static Value alloca_size(Importer *importer, Type type, Value count, Type pointer) {
    Function *function = importer->function;
    Type size_type = offset_type(importer->module, pointer);
    uint64_t size = known_size(importer->module, type);
    if (count.index && !type_is_integer(type_of(function, count)))
        fail_input("the count of an alloca must be an integer");
    if (!count.index || is_integer_constant(function, count)) {
        // A size that wrapped around would pass for a small one.
        uint64_t most = low_mask(type_width(size_type));
        if (count.index && __builtin_mul_overflow(size, constant_bits(function, count), &size)) size = most;
        return integer_constant(function, size_type, MIN(size, most));
    }
    Value bytes = resized(importer, count, size_type, OP_ZEXT);
    return size == 1 ? bytes : import_binary(importer, OP_MUL, 0, bytes, integer_constant(function, size_type, size));
}

// Most allocas hold one pointer or one i32, whose sizes are found once.
Value import_alloca(Importer *importer, Type type, Value count, uint64_t alignment, uint64_t address_space) {
    Type pointer = import_pointer_type(address_space);
    bool is_single = !count.index || (SAME(type_of(importer->function, count), TYPE_I32) &&
                                      is_constant_equal_to(importer->function, count, 1));
    bool is_common = is_single && !address_space && (SAME(type, TYPE_POINTER) || SAME(type, TYPE_I32));
    Value *known = SAME(type, TYPE_POINTER) ? &importer->pointer_size : &importer->word_size;
    Value size = is_common && known->index ? *known : alloca_size(importer, type, count, pointer);
    if (is_common) *known = size;
    Instruction allocation = make_unary(OP_ALLOCA, pointer, size);
    allocation.detail = alignment_detail(alignment ? alignment : preferred_alignment(importer->module, type));
    return import_fixed(importer, allocation, 1);
}

static uint64_t default_alignment(const Importer *importer, const Instruction *access) {
    Type type = access->opcode == OP_LOAD ? access->type : type_of(importer->function, access->operands[1]);
    if (access->opcode == OP_LOAD || access->opcode == OP_STORE) return type_alignment(importer->module, type);
    return type_store_size(importer->module, type);
}

Value import_access(Importer *importer, Instruction access, uint64_t alignment) {
    access.detail = alignment_detail(alignment ? alignment : default_alignment(importer, &access));
    if (access.opcode == OP_ATOMICRMW) access.type = type_of(importer->function, access.operands[1]);
    if (access.opcode == OP_CMPXCHG)
        access.type = import_struct_type(importer->module,
                                         (Type[]){type_of(importer->function, access.operands[1]), TYPE_I1}, 2, false);
    return import_instruction(importer, access);
}
