// The program stands where its first file stood, so a later file's definitions and references move ahead of all the
// inputs between. A file stays ordinary if the linker would notice that, or must itself choose among its definitions.
#include "cli/cc/admission.h"

#include "arch/arm/isa/attributes.h"
#include "obj/archive.h"

typedef enum {
    ROLE_NONE = 0,
    ROLE_REFERENCE = 1,
    ROLE_STRONG = 2,
    ROLE_WEAK = 4,
    ROLE_COPY = 8, // in a group, as an inline function is: all are alike, so it does not matter which one wins
    ROLE_DEFINITION = ROLE_STRONG | ROLE_WEAK | ROLE_COPY,
} Role;

static Role role_of(const ElfFile *object, const ElfInputSymbol *symbol) {
    if (symbol->binding == ELF_BINDING_LOCAL) return ROLE_NONE;
    if (!symbol->section) return ROLE_REFERENCE;
    if (object->sections.items[symbol->section].flags & ELF_FLAG_GROUP) return ROLE_COPY;
    return symbol->binding == ELF_BINDING_WEAK ? ROLE_WEAK : ROLE_STRONG;
}

static void add(const Admission *admission, StringMap *symbols, String name) {
    *string_map_slot(admission->arena, symbols, name) = true;
}

Admission start_admission(Arena *arena, const TrialLink *trial) {
    // The linker redirects to a wrapper only the references between files.
    const String wrapper = STRING("__wrap_");
    Admission admission = {arena, trial};
    StringMap strong = {0};
    FOR_EACH(file, &trial->files) {
        FOR_EACH(name, &file->symbols)
            if (string_starts_with(*name, wrapper))
                add(&admission, &admission.left_to_linker, string_drop(*name, wrapper.length));
        FOR_EACH(symbol, &file->object.symbols) {
            Role role = role_of(&file->object, symbol);
            if (!(role & ROLE_DEFINITION)) continue;
            uint32_t *definer = string_map_slot(arena, &admission.first_definers, symbol->name);
            if (!*definer) *definer = (uint32_t)(file - trial->files.items) + 1;
            if (role == ROLE_STRONG && (*string_map_slot(arena, &strong, symbol->name))++)
                add(&admission, &admission.left_to_linker, symbol->name);
        }
    }
    return admission;
}

// A command line may spell one archive's path in several ways.
static bool is_member_of(const Admission *admission, const LinkedFile *file, const LinkedFile *archive) {
    return string_equals(file->archive, archive->name) ||
           (file->archive.length && is_same_regular_file(string_copy(admission->arena, file->archive).data,
                                                         string_copy(admission->arena, archive->name).data));
}

// Only an archive has an index.
static void note_passed_over(Admission *admission, const LinkedFile *file) {
    for (String index = archive_index(file->contents); index.length;) {
        String name = string_split(&index, 0);
        uint32_t number = string_map_get(&admission->first_definers, name);
        const LinkedFile *definer = number ? &admission->trial->files.items[number - 1] : NULL;
        if (!definer || (definer > file && !is_member_of(admission, definer, file)))
            add(admission, &admission->passed_over, name);
    }
}

static bool has_any(const ElfFile *object, Role roles, const StringMap *names) {
    FOR_EACH(symbol, &object->symbols)
        if (role_of(object, symbol) & roles && string_map_get(names, symbol->name)) return true;
    return false;
}

static bool keeps_its_symbols(const Admission *admission, const ElfFile *object) {
    if (has_any(object, ROLE_DEFINITION, &admission->left_to_linker)) return false;
    return !admission->has_begun || (!has_any(object, ROLE_WEAK, &admission->overtaken) &&
                                     !has_any(object, ROLE_REFERENCE, &admission->passed_over));
}

static bool are_at_odds(uint32_t size, uint32_t other) {
    return size && other && size != other;
}

// The linker only warns if these differ, but a module has one of each.
static bool agree_on_type_sizes(Admission *admission, const ElfFile *object) {
    ArmAttributes attributes = arm_attributes_of(object);
    uint32_t enum_size = attributes.tags[ARM_TAG_ABI_ENUM_SIZE].number;
    uint32_t wchar_size = attributes.tags[ARM_TAG_ABI_PCS_WCHAR_T].number;
    if (are_at_odds(enum_size, admission->enum_size) || are_at_odds(wchar_size, admission->wchar_size)) return false;
    admission->enum_size |= enum_size;
    admission->wchar_size |= wchar_size;
    return true;
}

bool admit(Admission *admission, const LinkedFile *file, bool is_candidate) {
    const ElfFile *object = &file->object;
    if (is_candidate && keeps_its_symbols(admission, object) && agree_on_type_sizes(admission, object)) {
        admission->has_begun = true;
        return true;
    }
    note_passed_over(admission, file);
    FOR_EACH(symbol, &object->symbols)
        if (admission->has_begun && role_of(object, symbol) == ROLE_WEAK)
            add(admission, &admission->overtaken, symbol->name);
    return false;
}
