// Prints types, operands and constants.
#include "llvm/print/printer.h"

void declare_once(Printer *printer, String line) {
    if (string_map_get(&printer->declared, line)) return;
    *string_map_slot(printer->arena, &printer->declared, string_copy(printer->arena, line)) = 1;
    buffer_append_string(&printer->declarations, line);
    buffer_append_byte(&printer->declarations, '\n');
}

static void declare_opaque_types(Printer *printer, Type type) {
    if (type_is_aggregate(type)) {
        const Aggregate *aggregate = aggregate_of(printer->module, type);
        for (uint64_t index = 0; index < (type_kind(type) == KIND_ARRAY ? 1 : aggregate->count); index++)
            declare_opaque_types(printer, aggregate->fields[index].type);
    } else if (type_kind(type) == KIND_OPAQUE) {
        Buffer line = {.arena = printer->scratch};
        spell_type(printer->module, type, &line);
        buffer_append_text(&line, " = type opaque");
        declare_once(printer, buffer_string(&line));
    }
}

void put_type(Printer *printer, Type type) {
    spell_type(printer->module, type, printer->output);
    declare_opaque_types(printer, type);
}

void put_symbol(Printer *printer, const Symbol *symbol) {
    put(printer, "@");
    if (symbol->name.length)
        spell_name(symbol->name, printer->output);
    else
        put_number(printer, "",
                   printer->is_dump ? symbol->index : integer_map_get(&printer->symbol_numbers, symbol->index));
}

// The double with the value of a float, made from its bits so that a NaN keeps its payload.
static uint64_t widen_float(uint64_t bits) {
    uint64_t sign = bits >> 31 << 63;
    uint64_t exponent = bits >> 23 & 0xff;
    uint64_t fraction = bits & low_mask(23);
    if (exponent) return sign | (exponent == 0xff ? 0x7ff : exponent + 1023 - 127) << 52 | fraction << 29;
    if (!fraction) return sign;
    unsigned top = bit_length(fraction) - 1;
    return sign | (uint64_t)(top + 1023 - 149) << 52 | (fraction << (52 - top) & low_mask(52));
}

// Whole numbers are printed in decimal, for the reader's sake.
static void put_double(const Printer *printer, uint64_t bits) {
    double number;
    memcpy(&number, &bits, sizeof number);
    if (number > -1e9 && number < 1e9 && number == (int32_t)number) {
        put_number(printer, bits >> 63 ? "-" : "", magnitude_of(number));
        put(printer, ".0");
    } else {
        buffer_format(printer->output, "0x%016llX", (unsigned long long)bits);
    }
}

static void put_float(const Printer *printer, const Function *function, Value value) {
    unsigned long long low = constant_word(function, value, 0);
    unsigned long long high = constant_word(function, value, 1);
    switch (type_kind(type_of(function, value))) {
    case KIND_HALF: buffer_format(printer->output, "0xH%04llX", low); break;
    case KIND_BFLOAT: buffer_format(printer->output, "0xR%04llX", low); break;
    case KIND_FLOAT: put_double(printer, widen_float(low)); break;
    case KIND_DOUBLE: put_double(printer, low); break;
    case KIND_X86_FP80: buffer_format(printer->output, "0xK%04llX%016llX", high, low); break;
    case KIND_FP128: buffer_format(printer->output, "0xL%016llX%016llX", low, high); break;
    default: buffer_format(printer->output, "0xM%016llX%016llX", low, high);
    }
}

// In decimal, by repeated division of its magnitude, which is held in 32-bit digits.
static void put_wide_integer(const Printer *printer, const Function *function, Value value) {
    enum { BILLION = 1000000000 };
    unsigned width = type_width(type_of(function, value));
    bool is_negative = constant_word(function, value, (width - 1) / 64) >> (width - 1) % 64 & 1;
    unsigned count = (width + 31) / 32;
    uint32_t *digits = NEW_UNINITIALIZED(printer->scratch, uint32_t, count);
    for (uint64_t index = 0, carry = is_negative; index < count; index++, carry >>= 32) {
        uint32_t digit = (uint32_t)(constant_word(function, value, (uint32_t)index / 2) >> index % 2 * 32);
        carry += (is_negative ? ~digit : digit) & low_mask(MIN(width - (unsigned)index * 32, 32U));
        digits[index] = (uint32_t)carry;
    }
    IndexVector groups = {0};
    do {
        uint64_t remainder = 0;
        for (unsigned index = count; index--; remainder %= BILLION) {
            remainder = remainder << 32 | digits[index];
            digits[index] = (uint32_t)(remainder / BILLION);
        }
        vector_push(printer->scratch, &groups, (uint32_t)remainder);
        while (count && !digits[count - 1]) count--;
    } while (count);
    put_number(printer, is_negative ? "-" : "", vector_pop(&groups));
    while (groups.count) buffer_format(printer->output, "%09u", vector_pop(&groups));
}

static void put_pointer_number(Printer *printer, Type type, uint64_t bits) {
    if (!bits) {
        put(printer, "null");
        return;
    }
    put_number(printer, "inttoptr (i", MIN(type_lane_bits(printer->module, type), 64U));
    put_number(printer, " ", bits);
    put(printer, " to ");
    put_type(printer, type);
    put(printer, ")");
}

static void put_scalar(Printer *printer, const Function *function, Value value) {
    Type type = lane_type(type_of(function, value));
    if (type_has_floats(type))
        put_float(printer, function, value);
    else if (type_has_pointers(type))
        put_pointer_number(printer, type, constant_bits(function, value));
    else if (type_width(type) > 64)
        put_wide_integer(printer, function, value);
    else if (type_width(type) == 1)
        put(printer, constant_bits(function, value) ? "true" : "false");
    else
        buffer_append_signed(printer->output, constant_signed(function, value));
}

static void put_numeric(Printer *printer, const Function *function, Value value) {
    Type type = type_of(function, value);
    if (!type_is_vector(type)) {
        put_scalar(printer, function, value);
    } else if (is_zero_constant(function, value)) {
        put(printer, "zeroinitializer");
    } else {
        put(printer, "splat (");
        put_type(printer, lane_type(type));
        put(printer, " ");
        put_scalar(printer, function, value);
        put(printer, ")");
    }
}

static void put_global(Printer *printer, const Function *function, Value value) {
    const Symbol *symbol = global_symbol(function, value);
    if (!global_offset(function, value)) {
        put_symbol(printer, symbol);
        return;
    }
    put(printer, "getelementptr (i8, ");
    put_type(printer, SCALAR_TYPE(KIND_POINTER, symbol->address_space));
    put(printer, " ");
    put_symbol(printer, symbol);
    put(printer, ", i32 ");
    buffer_append_signed(printer->output, global_offset(function, value));
    put(printer, ")");
}

static bool has_address_label(Printer *printer, const Symbol *symbol, uint32_t label) {
    uint64_t key = (uint64_t)symbol->index << 32;
    if (!(*integer_map_slot(printer->arena, &printer->labels, key))++ && symbol->body && !symbol->is_removed)
        FOR_EACH_BLOCK(block, symbol->body)
            *integer_map_slot(printer->arena, &printer->labels, key | block_at(symbol->body, block)->address_label) = 1;
    return integer_map_get(&printer->labels, key | label);
}

static void put_block_address(Printer *printer, const Function *function, Value value) {
    const Symbol *symbol = global_symbol(function, value);
    uint32_t label = instruction_of(function, value)->extra;
    if (!printer->is_dump && !has_address_label(printer, symbol, label)) {
        put_pointer_number(printer, type_of(function, value), GONE_BLOCK_ADDRESS);
        return;
    }
    put(printer, "blockaddress(");
    put_symbol(printer, symbol);
    put_number(printer, ", %address.", label);
    put(printer, ")");
}

static void put_data(Printer *printer, const Function *function, Value value) {
    Type type = type_of(function, value);
    String bytes = interned_string(printer->module, (Interned){instruction_of(function, value)->extra});
    if (SAME(type_member(printer->module, type, 0).type, TYPE_I8)) {
        put(printer, "c");
        spell_string(bytes, printer->output);
        return;
    }
    Function *members = function_create(printer->module, NULL, printer->scratch, printer->scratch);
    for (uint64_t index = 0; index < type_member_count(printer->module, type); index++) {
        put(printer, index ? ", " : "[");
        put_typed_value(printer, members, constant_member(members, function, value, index));
    }
    put(printer, "]");
}

static void put_operand_list(Printer *printer, const Function *function, Value value) {
    FOR_EACH_OPERAND(input, function, value) {
        if (input_at.index) put(printer, ", ");
        put_typed_value(printer, function, input);
    }
}

static void put_aggregate(Printer *printer, const Function *function, Value value) {
    Type type = type_of(function, value);
    bool is_struct = type_kind(type) == KIND_STRUCT;
    bool is_packed = is_struct && aggregate_of(printer->module, type)->is_packed;
    put(printer, is_packed ? "<{ " : is_struct ? "{ " : type_is_vector(type) ? "<" : "[");
    put_operand_list(printer, function, value);
    put(printer, is_packed ? " }>" : is_struct ? " }" : type_is_vector(type) ? ">" : "]");
}

static void put_assembly(const Printer *printer, const InlineAssembly *assembly) {
    put(printer, "asm ");
    if (assembly->has_side_effects) put(printer, "sideeffect ");
    if (assembly->aligns_stack) put(printer, "alignstack ");
    if (assembly->is_intel_dialect) put(printer, "inteldialect ");
    if (assembly->may_unwind) put(printer, "unwind ");
    spell_string(interned_string(printer->module, assembly->text), printer->output);
    put(printer, ", ");
    spell_string(interned_string(printer->module, assembly->constraints), printer->output);
}

void put_shuffle_mask(Printer *printer, const Function *function, Value shuffle) {
    Type type = type_with_lane(type_of(function, shuffle), TYPE_I32);
    const int32_t *lanes = extra_data(function, shuffle);
    put(printer, ", ");
    put_type(printer, type);
    if (type_is_scalable(type)) {
        put(printer, lanes[0] < 0 ? " poison" : " zeroinitializer");
        return;
    }
    for (unsigned lane = 0; lane < type_lanes(type); lane++) {
        put(printer, lane ? ", i32 " : " <i32 ");
        if (lanes[lane] < 0)
            put(printer, "poison");
        else
            put_number(printer, "", (uint64_t)lanes[lane]);
    }
    put(printer, ">");
}

void put_flags(const Printer *printer, const Instruction *instruction) {
    unsigned flags = instruction->flags & legal_promises(instruction);
    if (!flags) return;
    Opcode opcode = instruction->opcode;
    bool is_float = opcode == OP_FCMP || (type_has_floats(instruction->type) && opcode != OP_UITOFP);
    put(printer, opcode == OP_ICMP ? " samesign" : " ");
    if (opcode != OP_ICMP)
        append_flag_words(printer->output,
                          is_float              ? WORDS_FLOAT_FLAG
                          : opcode == OP_PTRADD ? WORDS_ADDRESS_FLAG
                                                : WORDS_INTEGER_FLAG,
                          flags, " ");
}

static void put_expression(Printer *printer, const Function *pool, Value value) {
    const Instruction *instruction = instruction_of(pool, value);
    Opcode opcode = instruction->opcode;
    check_constant_expression(opcode);
    put(printer, opcode == OP_PTRADD ? "getelementptr" : opcode_name(opcode));
    put_flags(printer, instruction);
    put(printer, opcode == OP_PTRADD ? " (i8, " : " (");
    put_operand_list(printer, pool, value);
    if (opcode == OP_SHUFFLE) put_shuffle_mask(printer, pool, value);
    if (opcode_has(opcode, TRAIT_CAST)) {
        put(printer, " to ");
        put_type(printer, instruction->type);
    }
    put(printer, ")");
}

void put_value(Printer *printer, const Function *function, Value value) {
    const Instruction *instruction = instruction_of(function, value);
    switch (instruction->opcode) {
    case OP_CONSTANT:
    case OP_FLOAT_CONSTANT:
    case OP_WIDE_CONSTANT: put_numeric(printer, function, value); break;
    case OP_ZERO: put(printer, type_kind(instruction->type) == KIND_TOKEN ? "none" : "zeroinitializer"); break;
    case OP_UNDEF:
    case OP_POISON:
    case OP_ERASED: put(printer, opcode_name(instruction->opcode)); break;
    case OP_GLOBAL: put_global(printer, function, value); break;
    case OP_BLOCK_ADDRESS: put_block_address(printer, function, value); break;
    case OP_DATA: put_data(printer, function, value); break;
    case OP_AGGREGATE: put_aggregate(printer, function, value); break;
    case OP_INLINE_ASSEMBLY: put_assembly(printer, extra_data(function, value)); break;
    case OP_METADATA: put_metadata(printer, (Metadata){instruction->extra}); break;
    default:
        if (!function->symbol)
            put_expression(printer, function, value);
        else if (instruction->opcode == OP_ARGUMENT || block_of(function, value).index)
            put_number(printer, "%", printer->value_numbers[value.index]);
        else
            put_number(printer, "%unplaced.", value.index);
    }
}

void put_typed_value(Printer *printer, const Function *function, Value value) {
    put_type(printer, type_of(function, value));
    put(printer, " ");
    put_value(printer, function, value);
}
