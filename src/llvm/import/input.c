// Adds an input's globals to the module, and resolves those that several inputs name as a linker would.
#include "llvm/import/input.h"

#include "ir/constant.h"
#include "ir/intrinsics.h"

void import_target(Input *input, String triple, String data_layout) {
    Module *module = input->module;
    const ReadOptions *options = &input->options;
    if (options->triple.length) triple = options->triple;
    if (options->data_layout.length) data_layout = options->data_layout;
    if (!data_layout.length && options->default_data_layout) data_layout = options->default_data_layout(triple);
    if (triple.length && module->triple.length &&
        string_ends_with(triple, STRING("hf")) != string_ends_with(module->triple, STRING("hf")))
        fail_input("cannot link: '%.*s' passes floats otherwise than '%.*s', the triple of an earlier input",
                   STRING_ARGUMENTS(triple), STRING_ARGUMENTS(module->triple));
    if (!module->triple.length) module->triple = string_copy(&module->arena, triple);
    if (input->is_first)
        module->layout = parse_data_layout(&module->arena, string_copy(&module->arena, data_layout));
    else if (data_layout.length && !string_equals(data_layout, module->layout.text))
        fail_input("cannot link: the data layout '%.*s' differs from that of the first input, '%.*s'",
                   STRING_ARGUMENTS(data_layout), STRING_ARGUMENTS(module->layout.text));
    FOR_EACH(comdat, &module->comdats)
        *string_map_slot(input->scratch, &input->comdat_numbers, (*comdat)->name) = (*comdat)->index + 1;
}

// An input's last name counts.
void import_source_name(Input *input, String name) {
    Module *module = input->module;
    name = string_copy(&module->arena, name);
    if (input->is_first) module->source_filename = name;
    if (module->source_files.count && vector_last(&module->source_files).input == input->file_name)
        module->source_files.count--;
    vector_push(&module->arena, &module->source_files, (SourceFile){input->file_name, name});
}

void import_module_assembly(Input *input, String text) {
    if (!text.length) return;
    Buffer joined = {.arena = &input->module->arena};
    buffer_append_string(&joined, input->module->assembly);
    buffer_append_string(&joined, text);
    if (!string_ends_with(text, STRING("\n"))) buffer_append_byte(&joined, '\n');
    input->module->assembly = buffer_string(&joined);
}

const Comdat *import_comdat(Input *input, String name, ComdatKind kind) {
    Module *module = input->module;
    name = string_copy(&module->arena, name);
    uint32_t *number = string_map_slot(input->scratch, &input->comdat_numbers, name);
    if (!*number) {
        Comdat comdat = {name, kind, module->comdats.count};
        vector_push(&module->arena, &module->comdats, arena_copy(&module->arena, &comdat, sizeof comdat));
        *number = module->comdats.count;
    } else if (*number <= input->first_comdat &&
               (kind == COMDAT_LARGEST || kind != module->comdats.items[*number - 1]->kind)) {
        fail_input("cannot link the groups named '%s': their selection kinds differ or need sizes", name.data);
    }
    return module->comdats.items[*number - 1];
}

static void recognize_intrinsic(Symbol *symbol) {
    if (symbol->kind != SYMBOL_FUNCTION) return;
    symbol->intrinsic = intrinsic_named(symbol->name);
    symbol->is_removed = symbol->intrinsic > INTRINSIC_UNKNOWN;
}

Symbol *declare_global(Input *input, const Symbol *model) {
    Module *module = input->module;
    if (model->name.length && memchr(model->name.data, 0, model->name.length)) fail_input("a name holds a zero byte");
    Symbol declaration = {.name = model->name,
                          .kind = model->kind,
                          .linkage = model->linkage,
                          .address_space = model->address_space,
                          .position = model->position};
    recognize_intrinsic(&declaration);
    uint32_t new_index = module->symbols.count;
    Symbol *symbol = add_symbol(module, &declaration);
    if (symbol->index == new_index) return symbol;
    if (input->is_first) fail_input("'@%s' is defined twice", symbol->name.data);
    if (symbol_is_local(symbol)) {
        rename_symbol(module, symbol, unused_symbol_name(module, input->scratch, symbol->name, symbol->index));
    } else if (symbol_is_local(model)) {
        declaration.original_name = symbol->name;
        declaration.name = unused_symbol_name(module, input->scratch, symbol->name, new_index);
    } else {
        if (symbol->address_space != model->address_space)
            fail_input("cannot link '@%s': it is in two address spaces", symbol->name.data);
        return symbol;
    }
    return add_symbol(module, &declaration);
}

static void refuse_intrinsic_address(const Function *pool, Value constant) {
    if (opcode_of(pool, constant) == OP_GLOBAL && global_symbol(pool, constant)->intrinsic)
        fail_input("the intrinsic '@%s' can only be called", global_symbol(pool, constant)->name.data);
}

static void check_global(const Symbol *symbol) {
    const char *name = symbol->name.data ? symbol->name.data : "";
    int length = (int)symbol->name.length;
    if (!symbol->is_definition && symbol->linkage != LINKAGE_EXTERNAL && symbol->linkage != LINKAGE_EXTERN_WEAK)
        fail_input("'@%.*s' has no definition, so its linkage must be external", length, name);
    if (symbol->is_definition && (symbol->linkage == LINKAGE_EXTERN_WEAK || symbol->intrinsic))
        fail_input("'@%.*s' cannot have a definition", length, name);
    bool is_variable = symbol->kind == SYMBOL_VARIABLE;
    if ((symbol->linkage == LINKAGE_COMMON && !is_variable) ||
        (symbol->linkage == LINKAGE_APPENDING && (!is_variable || type_kind(symbol->value_type) != KIND_ARRAY)))
        fail_input("'@%.*s' has a linkage that does not suit it", length, name);
    if (is_variable && (type_is_void(symbol->value_type) || type_is_scalable(symbol->value_type) ||
                        (type_kind(symbol->value_type) >= KIND_TOKEN && type_kind(symbol->value_type) <= KIND_LABEL)))
        fail_input("'@%.*s' has a type that no variable can have", length, name);
    if (symbol->kind == SYMBOL_FUNCTION || !symbol->is_definition) return;
    refuse_intrinsic_address(symbol->initializer.pool, symbol->initializer.value);
    Type type = type_of(symbol->initializer.pool, symbol->initializer.value);
    if (is_variable ? !SAME(type, symbol->value_type) : !type_is_pointer(type))
        fail_input("'@%.*s' is given a value of the wrong type", length, name);
}

static bool holds_addresses(const Function *pool, Value constant) {
    FOR_EACH_OPERAND(member, pool, constant)
        if (holds_addresses(pool, member)) return true;
    return opcode_of(pool, constant) == OP_GLOBAL || opcode_of(pool, constant) == OP_BLOCK_ADDRESS;
}

// `#pragma clang section` leaves attributes, of which the one for the symbol's kind of contents applies.
static String section_from_attributes(const Module *module, Symbol *symbol, const FunctionAttributes *attributes) {
    if (!attributes->strings.index || !symbol->is_definition || symbol->thread_local_model) return (String){0};
    if (symbol->kind != SYMBOL_VARIABLE) return string_attribute(module, attributes, STRING("implicit-section-name"));
    const Function *pool = symbol->initializer.pool;
    Value value = symbol->initializer.value;
    if (!symbol->is_constant) {
        bool is_zero = is_zero_constant(pool, value) || is_undefined(pool, value);
        String section = string_attribute(module, attributes, is_zero ? STRING("bss-section") : STRING("data-section"));
        symbol->is_section_for_zeros = is_zero && section.length;
        return section;
    }
    bool is_relocated = module_flag(module, STRING("PIC Level")).index && holds_addresses(pool, value);
    return string_attribute(module, attributes, is_relocated ? STRING("relro-section") : STRING("rodata-section"));
}

static const Signature *intrinsic_signature(Module *module, Arena *scratch, Intrinsic intrinsic,
                                            const Signature *given) {
    Signature *signature = copy_signature(scratch, given);
    add_intrinsic_attributes(intrinsic, &signature->attributes);
    return interned_data(module, intern_signature(module, signature));
}

Symbol *declare_intrinsic(Module *module, Arena *scratch, String name, const Signature *call) {
    Signature *plain = arena_allocate_zeroed(scratch, signature_size(call->fixed_count));
    *plain = (Signature){.is_variadic = call->is_variadic,
                         .fixed_count = call->fixed_count,
                         .count = call->fixed_count,
                         .result = {call->result.type}};
    for (uint32_t position = 0; position < plain->count; position++)
        plain->parameters[position].type = call->parameters[position].type;
    Symbol model = {.name = name};
    recognize_intrinsic(&model);
    model.signature = intrinsic_signature(module, scratch, model.intrinsic, plain);
    return add_symbol(module, &model);
}

// Of two definitions the stronger wins, and of two as strong the first.
static unsigned strength(const Symbol *symbol) {
    if (!symbol->is_definition) return symbol->linkage != LINKAGE_EXTERN_WEAK;
    switch (symbol->linkage) {
    case LINKAGE_AVAILABLE_EXTERNALLY: return 2;
    case LINKAGE_LINKONCE:
    case LINKAGE_LINKONCE_ODR: return 3;
    case LINKAGE_WEAK:
    case LINKAGE_WEAK_ODR: return 4;
    case LINKAGE_COMMON: return 5;
    default: return 6;
    }
}

// The symbol under the casts and offsets of an address, or null.
static Symbol *base_symbol(const Function *pool, Value address) {
    while (!is_constant(pool, address)) address = operand(pool, address, 0);
    return opcode_of(pool, address) == OP_GLOBAL ? global_symbol(pool, address) : NULL;
}

static bool is_in_earlier_group(const Input *input, const Symbol *symbol) {
    return symbol->comdat && symbol->comdat->index < input->first_comdat &&
           symbol->comdat->kind != COMDAT_NO_DEDUPLICATE;
}

static void append_members(Input *input, const Symbol *array, ValueVector *members) {
    Function *pool = input->module->pool;
    Value value = array->initializer.value;
    for (uint64_t index = 0; index < type_member_count(input->module, array->value_type); index++)
        vector_push(input->scratch, members,
                    opcode_of(pool, value) == OP_AGGREGATE ? operand(pool, value, (uint32_t)index)
                                                           : constant_member(pool, pool, value, index));
}

// A constructor or destructor goes with the group of the symbol that its entry names last.
static bool is_dropped_entry(const Input *input, const Symbol *list, Value entry) {
    const Function *pool = input->module->pool;
    if (!string_starts_with(list->name, STRING("llvm.global_")) || operand_count(pool, entry) != 3) return false;
    const Symbol *key = base_symbol(pool, operand(pool, entry, 2));
    return key && is_in_earlier_group(input, key);
}

static void link_appending(Input *input, Symbol *symbol, const Symbol *model) {
    Module *module = input->module;
    if (symbol->linkage != model->linkage ||
        !SAME(type_member(module, symbol->value_type, 0).type, type_member(module, model->value_type, 0).type))
        fail_input("cannot link '@%s': only arrays of one element type can be appended", symbol->name.data);
    ValueVector members = {0}, added = {0};
    append_members(input, symbol, &members);
    append_members(input, model, &added);
    FOR_EACH(member, &added)
        if (!is_dropped_entry(input, symbol, *member)) vector_push(input->scratch, &members, *member);
    symbol->value_type = array_type(module, type_member(module, model->value_type, 0).type, members.count);
    symbol->initializer.value = aggregate_constant(module->pool, symbol->value_type, members.items, members.count);
}

static void take_definition(Symbol *symbol, Symbol *model) {
    model->name = symbol->name;
    model->original_name = symbol->original_name;
    model->index = symbol->index;
    model->is_used = symbol->is_used;
    *symbol = *model;
}

// What runs or is read may then be another object's, of which each input has made its own promises.
static void keep_common_promises(Input *input, Symbol *symbol, const Symbol *other) {
    if (symbol_has_final_meaning(symbol) || symbol->kind != other->kind) return;
    if (symbol->kind == SYMBOL_VARIABLE) {
        symbol->is_written_elsewhere |= other->is_written_elsewhere || !other->is_constant;
        if (!symbol->is_definition && symbol->alignment)
            symbol->alignment = MIN(symbol->alignment, MAX(other->alignment, 1U));
    } else if (symbol->kind == SYMBOL_FUNCTION && !symbol->intrinsic) {
        if (symbol->signature == other->signature) return;
        uint32_t promises = FUNCTION_NORETURN | FUNCTION_WILLRETURN | FUNCTION_NOSYNC | FUNCTION_NOFREE |
                            FUNCTION_SPECULATABLE | FUNCTION_CALL_IS_ERROR |
                            (symbol->is_definition ? 0 : FUNCTION_NOUNWIND);
        Signature *signature = copy_signature(input->scratch, symbol->signature);
        signature->attributes.flags &= other->signature->attributes.flags | ~promises;
        signature->attributes.memory &= other->signature->attributes.memory;
        symbol->signature = interned_data(input->module, intern_signature(input->module, signature));
    }
}

static void link_global(Input *input, Symbol *symbol, Symbol *model) {
    Module *module = input->module;
    if (symbol->is_definition && model->is_definition) {
        if (symbol->linkage == LINKAGE_APPENDING || model->linkage == LINKAGE_APPENDING) {
            link_appending(input, symbol, model);
            return;
        }
        if (symbol->linkage == LINKAGE_EXTERNAL && model->linkage == LINKAGE_EXTERNAL)
            fail_input("cannot link: '@%s' is also defined in %s", symbol->name.data, symbol->position.file);
    }
    if (!symbol->thread_local_model != !model->thread_local_model)
        fail_input("cannot link: '@%s' is thread-local in only one of its inputs", symbol->name.data);
    Symbol old = *symbol;
    bool are_common = old.linkage == LINKAGE_COMMON && model->linkage == LINKAGE_COMMON;
    bool is_replaced = are_common ? type_size(module, model->value_type) > type_size(module, old.value_type)
                                  : strength(model) > strength(&old);
    if (is_replaced) take_definition(symbol, model);
    const Symbol *loser = is_replaced ? &old : model;
    keep_common_promises(input, symbol, loser);
    if (loser->is_definition && (loser->linkage == LINKAGE_WEAK || loser->linkage == LINKAGE_LINKONCE)) {
        vector_push(input->scratch, &input->overridden, *loser);
        *integer_map_slot(input->scratch, &input->overridden_numbers, symbol->index) = input->overridden.count;
    }
    if (are_common) symbol->alignment = MAX(symbol_alignment(module, &old), symbol_alignment(module, model));
    bool is_hidden = old.visibility == VISIBILITY_HIDDEN || model->visibility == VISIBILITY_HIDDEN;
    symbol->visibility = is_hidden ? VISIBILITY_HIDDEN : MAX(old.visibility, model->visibility);
    symbol->is_dso_local |= symbol->visibility != VISIBILITY_DEFAULT && symbol->linkage != LINKAGE_EXTERN_WEAK;
    bool is_significant = !old.address_significance || !model->address_significance;
    symbol->address_significance =
        is_significant ? ADDRESS_SIGNIFICANT : MAX(old.address_significance, model->address_significance);
}

// A group that an earlier input has is dropped: its global members only refer to the others, and its local ones stay
// for as long as something reaches them.
static void leave_dropped_group(const Input *input, const Symbol *symbol, Symbol *model) {
    if (!is_in_earlier_group(input, model)) return;
    model->comdat = NULL;
    if (symbol->index >= input->first_symbol || !symbol->is_definition) return;
    model->is_definition = false;
    model->linkage = LINKAGE_EXTERNAL;
}

void define_global(Input *input, Symbol *symbol, Symbol *model, const FunctionAttributes *attributes) {
    Module *module = input->module;
    model->intrinsic = symbol->intrinsic;
    model->is_removed = symbol->is_removed;
    check_global(model);
    if (model->intrinsic)
        model->signature = intrinsic_signature(module, input->scratch, model->intrinsic, model->signature);
    if (!model->section.length && attributes) model->section = section_from_attributes(module, model, attributes);
    if (model->section.length) model->section = string_copy(&module->arena, model->section);
    model->is_dso_local |=
        symbol_is_local(model) || (model->visibility != VISIBILITY_DEFAULT && model->linkage != LINKAGE_EXTERN_WEAK);
    if (model->kind == SYMBOL_ALIAS) vector_push(input->scratch, &input->aliases, symbol);
    leave_dropped_group(input, symbol, model);
    if (symbol->index >= input->first_symbol)
        take_definition(symbol, model);
    else
        link_global(input, symbol, model);
}

Interned with_attachment(Module *module, Arena *scratch, Interned attachments, String kind, Metadata node) {
    String old = interned_string(module, attachments);
    Attachment added = {intern_string(module, kind), node};
    char *bytes = arena_grow(scratch, old.data, old.length, old.length + sizeof added);
    memcpy(bytes + old.length, &added, sizeof added);
    return intern(module, bytes, old.length + sizeof added);
}

Symbol *personality_symbol(Module *module, Value constant) {
    if (opcode_of(module->pool, constant) != OP_GLOBAL || global_offset(module->pool, constant))
        fail_input("a personality that is not a function's name is not supported");
    refuse_intrinsic_address(module->pool, constant);
    return global_symbol(module->pool, constant);
}

enum { FLAG_MUST_AGREE = 1, FLAG_OVERRIDES = 4, FLAG_TAKES_MAXIMUM = 7, FLAG_TAKES_MINIMUM = 8 };

static void merge_module_flag(Module *module, Metadata *old, Metadata flag) {
    uint64_t old_value = metadata_integer(module, metadata_operand(module, *old, 2), 0);
    uint64_t value = metadata_integer(module, metadata_operand(module, flag, 2), 0);
    uint64_t behaviour = metadata_integer(module, metadata_operand(module, flag, 0), 0);
    bool is_overridden = metadata_integer(module, metadata_operand(module, *old, 0), 0) == FLAG_OVERRIDES;
    if (is_overridden && behaviour != FLAG_OVERRIDES) return;
    String name = metadata_string(module, metadata_operand(module, flag, 1));
    String old_text = metadata_string(module, metadata_operand(module, *old, 2));
    String text = metadata_string(module, metadata_operand(module, flag, 2));
    bool must_agree = behaviour == FLAG_MUST_AGREE || is_overridden;
    if (must_agree && !string_equals(text, old_text))
        fail_input("cannot link: the module flag '%.*s' is '%.*s' here and '%.*s' in an earlier input",
                   STRING_ARGUMENTS(name), STRING_ARGUMENTS(text), STRING_ARGUMENTS(old_text));
    if (must_agree && value != old_value)
        fail_input("cannot link: the module flag '%.*s' is %llu here and %llu in an earlier input",
                   STRING_ARGUMENTS(name), (unsigned long long)value, (unsigned long long)old_value);
    if (behaviour == FLAG_OVERRIDES || (behaviour == FLAG_TAKES_MAXIMUM && value > old_value) ||
        (behaviour == FLAG_TAKES_MINIMUM && value < old_value))
        *old = flag;
}

void import_named_metadata(Input *input, String name, Metadata node) {
    Module *module = input->module;
    if (metadata_at(module, node)->kind < METADATA_TUPLE)
        fail_input("'!%.*s' may hold only nodes", STRING_ARGUMENTS(name));
    NamedMetadata *list = named_metadata(module, name);
    if (!input->is_first && string_is(name, "llvm.module.flags")) {
        String key = metadata_string(module, metadata_operand(module, node, 1));
        FOR_EACH(old, &list->nodes) {
            if (!string_equals(metadata_string(module, metadata_operand(module, *old, 1)), key)) continue;
            merge_module_flag(module, old, node);
            return;
        }
    }
    vector_push(&module->arena, &list->nodes, node);
}

static void check_alias(const Symbol *alias) {
    const Symbol *target = alias;
    for (unsigned steps = 0; target->kind == SYMBOL_ALIAS; steps++) {
        if (steps > MAXIMUM_NESTING)
            fail_at(alias->position, "the alias '@%s' is part of a cycle, or of a chain of more than %d",
                    alias->name.data, MAXIMUM_NESTING);
        target = base_symbol(target->initializer.pool, target->initializer.value);
        if (!target) return;
        if (!target->is_definition)
            fail_at(alias->position, "the alias '@%s' must name a definition", alias->name.data);
    }
}

// An alias names a place in its own input, so it stays with a weak definition that another input overrides.
static void keep_overridden_target(Input *input, Symbol *alias) {
    Function *pool = alias->initializer.pool;
    Value target = alias->initializer.value;
    if (opcode_of(pool, target) != OP_GLOBAL) return;
    const Symbol *winner = global_symbol(pool, target);
    uint32_t number = integer_map_get(&input->overridden_numbers, winner->index);
    Symbol *loser = number ? &input->overridden.items[number - 1] : NULL;
    if (!loser || loser->position.file != alias->position.file) return;
    if (loser->linkage != LINKAGE_INTERNAL) {
        loser->name = unused_symbol_name(input->module, input->scratch, winner->name, winner->index);
        make_symbol_local(loser);
        loser->is_used = false;
    }
    alias->initializer.value =
        global_constant(pool, add_symbol(input->module, loser), (int32_t)global_offset(pool, target));
}

static void mark_used(Module *module, String list_name) {
    const Symbol *list = find_symbol(module, list_name);
    if (!list || list->kind != SYMBOL_VARIABLE || !list->is_definition) return;
    FOR_EACH_OPERAND(member, module->pool, list->initializer.value) {
        Symbol *symbol = base_symbol(module->pool, member);
        if (symbol) symbol->is_used = true;
    }
}

static void check_pool(const Input *input) {
    const Function *pool = input->module->pool;
    for (Value constant = {input->first_constant}; constant.index < pool->value_count; constant.index++)
        FOR_EACH_OPERAND(member, pool, constant) refuse_intrinsic_address(pool, member);
}

void finish_input(Input *input) {
    Module *module = input->module;
    if (input->overridden.count)
        FOR_EACH_SYMBOL(symbol, module)
            if (symbol->kind == SYMBOL_ALIAS) keep_overridden_target(input, symbol);
    FOR_EACH(alias, &input->aliases) check_alias(*alias);
    check_pool(input);
    if (metadata_integer(module, module_flag(module, STRING("SemanticInterposition")), 0))
        FOR_EACH_SYMBOL(symbol, module) symbol->allows_interposition = true;
    mark_used(module, STRING("llvm.used"));
    mark_used(module, STRING("llvm.compiler.used"));
}
