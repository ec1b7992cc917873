// Reads the tables of types and of attributes.
#include "llvm/bitcode/reader.h"
#include "llvm/spell.h"

// With typed pointers a type may contain a later one, so each is made when it is first needed.
typedef struct {
    Record record;
    String name;
    bool is_made;
} PendingType;

typedef struct {
    Bitcode *file;
    Input *input;
    VECTOR(PendingType) pending;
} TypeReader;

static void make_type(TypeReader *reader, uint64_t number, unsigned level);

static Type take_inner_type(TypeReader *reader, PendingType *outer, unsigned level) {
    uint64_t number = take_field(&outer->record);
    type_entry(reader->file, number);
    make_type(reader, number, level + 1);
    return type_numbered(reader->file, number);
}

static AnyType make_list_type(TypeReader *reader, PendingType *pending, unsigned level) {
    Module *module = reader->input->module;
    bool is_function = pending->record.code == TYPE_CODE_FUNCTION;
    bool flag = take_field(&pending->record);
    Type result = is_function ? take_inner_type(reader, pending, level) : TYPE_VOID;
    uint32_t count = fields_left(&pending->record);
    Type *members = NEW_UNINITIALIZED(is_function ? &module->arena : reader->input->scratch, Type, count);
    for (uint32_t index = 0; index < count; index++) members[index] = take_inner_type(reader, pending, level);
    if (!is_function) return (AnyType){import_struct_type(module, members, count, flag)};
    return (AnyType){
        .function = arena_copy(&module->arena, &(FunctionType){result, flag, count, members}, sizeof(FunctionType))};
}

static AnyType make_entry(TypeReader *reader, PendingType *pending, unsigned level) {
    Module *module = reader->input->module;
    Record *record = &pending->record;
    switch (record->code) {
    case TYPE_CODE_VOID: return (AnyType){TYPE_VOID};
    case TYPE_CODE_INTEGER: return (AnyType){import_integer_type(take_field(record))};
    case TYPE_CODE_POINTER: return (AnyType){import_pointer_type(take_field(record))};
    case TYPE_CODE_TYPED_POINTER: return (AnyType){import_pointer_type(field_at(record, 1))};
    case TYPE_CODE_OPAQUE: return (AnyType){opaque_type(module, pending->name)};
    case TYPE_CODE_X86_MMX: return (AnyType){vector_type(TYPE_I64, 1)};
    case TYPE_CODE_X86_AMX: fail_input("the type x86_amx is not supported");
    case TYPE_CODE_TARGET: fail_input("the type target(\"%.*s\") is not supported", STRING_ARGUMENTS(pending->name));
    case TYPE_CODE_STRUCT:
    case TYPE_CODE_NAMED_STRUCT:
    case TYPE_CODE_FUNCTION: return make_list_type(reader, pending, level);
    case TYPE_CODE_ARRAY:
    case TYPE_CODE_VECTOR: {
        uint64_t count = take_field(record);
        Type element = take_inner_type(reader, pending, level);
        if (record->code == TYPE_CODE_ARRAY) return (AnyType){import_array_type(module, element, count)};
        return (AnyType){import_vector_type(element, count, take_optional_field(record))};
    }
    default:
        if (record->code >= COUNT_OF(SIMPLE_TYPES) || !SIMPLE_TYPES[record->code])
            fail_malformed("an unknown kind of type");
        return (AnyType){{SIMPLE_TYPES[record->code]}};
    }
}

static void make_type(TypeReader *reader, uint64_t number, unsigned level) {
    PendingType pending = reader->pending.items[number];
    if (pending.is_made) return;
    if (level > MAXIMUM_NESTING) fail_input("a type contains itself, or is nested more than %d deep", MAXIMUM_NESTING);
    reader->file->types.items[number] = make_entry(reader, &pending, level);
    reader->pending.items[number].is_made = true;
}

void read_types(Bitcode *file, Input *input, uint64_t block) {
    TypeReader reader = {file, input};
    Cursor cursor = enter_block(&file->stream, input->scratch, BLOCK_TYPES, block);
    String name = STRING("");
    for (Record record; next_record(&cursor, &record);) {
        if (record.code == TYPE_CODE_NAME) {
            name = take_string(&record, record.count, input->scratch);
        } else if (record.code != TYPE_CODE_COUNT) {
            vector_push(input->scratch, &reader.pending, (PendingType){copy_record(&record, input->scratch), name});
            name = STRING("");
        }
    }
    vector_resize(&input->module->arena, &file->types, reader.pending.count);
    for (uint32_t number = 0; number < reader.pending.count; number++) make_type(&reader, number, 0);
}

const FunctionType *function_type_numbered(const Bitcode *file, uint64_t number) {
    const FunctionType *type = type_entry(file, number)->function;
    if (!type) fail_malformed("a function or call has no function's type");
    return type;
}

RangeFact take_range(Record *record, uint64_t width) {
    if (width <= 64) {
        uint64_t lower = decode_signed(take_field(record)) & low_mask((unsigned)width);
        return (RangeFact){lower, decode_signed(take_field(record)) & low_mask((unsigned)width)};
    }
    uint64_t word_counts = take_field(record);
    for (uint64_t words = (word_counts >> 32) + (uint32_t)word_counts; words; words--) take_field(record);
    return (RangeFact){0};
}

static String take_terminated_string(Record *record, Arena *arena) {
    uint32_t length = 0;
    while (length < fields_left(record) && record->fields[record->next + length]) length++;
    String string = take_string(record, length, arena);
    take_field(record);
    return string;
}

static Attribute take_attribute(const Bitcode *file, Record *record, Arena *scratch) {
    uint64_t form = take_field(record);
    Attribute attribute = {ATTRIBUTE_STRING};
    if (form == GROUP_KEY || form == GROUP_KEY_AND_VALUE) {
        attribute.key = take_terminated_string(record, scratch);
        if (form == GROUP_KEY_AND_VALUE) attribute.value = take_terminated_string(record, scratch);
        return attribute;
    }
    uint64_t kind = take_field(record);
    if (!kind || kind >= ATTRIBUTE_COUNT)
        fail_input("attribute number %llu is unknown to LLVM 22 and to Thimble", (unsigned long long)kind);
    attribute.kind = (AttributeKind)kind;
    if ((form == GROUP_RANGE) != (kind == ATTRIBUTE_RANGE)) fail_malformed("an attribute has the wrong form");
    switch (form) {
    case GROUP_FLAG:
    case GROUP_NO_TYPE: break;
    case GROUP_NUMBER: attribute.number = take_field(record); break;
    case GROUP_TYPE: attribute.type = type_numbered(file, take_field(record)); break;
    case GROUP_RANGE:
        attribute.type = import_integer_type(take_field(record));
        attribute.range = take_range(record, type_width(attribute.type));
        break;
    case GROUP_RANGE_LIST:
        for (uint64_t count = take_field(record), width = take_field(record); count; count--) take_range(record, width);
        break;
    default: fail_malformed("an attribute has an unknown form");
    }
    return attribute;
}

typedef struct {
    uint32_t target; // GROUP_FOR_FUNCTION, 0 for the result, or one more than a parameter's position
    FunctionAttributes function;
    Parameter parameter;
} Group;

static Group read_group(const Bitcode *file, Input *input, Record *record) {
    uint32_t target = (uint32_t)take_field(record);
    // Each argument takes several bits of the file, which bounds the room that a list needs.
    if (target != GROUP_FOR_FUNCTION && target > input->contents.length)
        fail_malformed("an attribute is for no parameter");
    AttributeSet set = attribute_set(input->module, input->scratch, target == GROUP_FOR_FUNCTION);
    while (fields_left(record)) {
        Attribute attribute = take_attribute(file, record, input->scratch);
        add_attribute(&set, &attribute);
    }
    finish_attributes(&set);
    return (Group){target, set.function, set.parameter};
}

static AttributeList read_list(Arena *arena, const Group *groups, const IntegerMap *places, const Record *record) {
    AttributeList list = {0};
    for (uint32_t index = 0; index < record->count; index++) {
        uint32_t place = integer_map_get(places, record->fields[index]);
        if (!place) fail_malformed("a group of attributes is not defined");
        if (groups[place - 1].target != GROUP_FOR_FUNCTION) list.count = MAX(list.count, groups[place - 1].target);
    }
    list.parameters = NEW_ARRAY(arena, Parameter, list.count);
    for (uint32_t index = 0; index < record->count; index++) {
        const Group *group = &groups[integer_map_get(places, record->fields[index]) - 1];
        if (group->target == GROUP_FOR_FUNCTION)
            list.function = group->function;
        else
            *(group->target ? &list.parameters[group->target - 1] : &list.result) = group->parameter;
    }
    return list;
}

void read_attributes(Bitcode *file, Input *input, uint64_t groups_block, uint64_t lists_block) {
    Arena *arena = &input->module->arena;
    vector_push(arena, &file->attribute_lists, (AttributeList){0});
    if (!lists_block) return;
    VECTOR(Group) groups = {0};
    IntegerMap places = {0};
    Record record;
    if (groups_block) {
        for (Cursor cursor = enter_block(&file->stream, input->scratch, BLOCK_ATTRIBUTE_GROUPS, groups_block);
             next_record(&cursor, &record);) {
            if (record.code != ATTRIBUTES_GROUP) continue;
            *integer_map_slot(input->scratch, &places, take_field(&record)) = groups.count + 1;
            vector_push(input->scratch, &groups, read_group(file, input, &record));
        }
    }
    for (Cursor cursor = enter_block(&file->stream, input->scratch, BLOCK_ATTRIBUTE_LISTS, lists_block);
         next_record(&cursor, &record);) {
        if (record.code != ATTRIBUTES_LIST) fail_malformed("an unknown kind of attribute list");
        vector_push(arena, &file->attribute_lists, read_list(arena, groups.items, &places, &record));
    }
}

const AttributeList *attribute_list_numbered(const Bitcode *file, uint64_t number) {
    if (number >= file->attribute_lists.count) fail_malformed("a list of attributes is not defined");
    return &file->attribute_lists.items[number];
}
