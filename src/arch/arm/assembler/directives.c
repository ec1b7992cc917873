// ARM's directives for the instruction set, the processor, build attributes, raw instructions and register names.
#include "arch/arm/assembler/state.h"
#include "arch/arm/isa/processors.h"

void arm_adopt_subtarget(ArmAssembler *assembler) {
    assembler->core.features = assembler->subtarget.features;
    assembler->core.code_kind = arm_is_thumb(&assembler->subtarget) ? CONTENT_THUMB : CONTENT_ARM;
    if (assembler->core.options.is_inline) return;
    arm_attributes_set_processor(assembler->attributes, &assembler->subtarget);
    for (uint32_t tag = 0; tag < ARM_TAG_LIMIT; tag++)
        if (assembler->stated.tags[tag].is_set) assembler->attributes->tags[tag] = assembler->stated.tags[tag];
}

static void choose_instruction_set(Assembler *core, int is_thumb) {
    ArmAssembler *assembler = arm_assembler_of(core);
    if (is_thumb == arm_is_thumb(&assembler->subtarget)) return;
    arm_subtarget_apply_features(&assembler->subtarget, is_thumb ? STRING("+thumb-mode") : STRING("-thumb-mode"), NULL);
    arm_adopt_subtarget(assembler);
    if (!is_thumb && core->sections.current->section->description.flags & ELF_FLAG_EXECUTE)
        asm_emit_alignment(core, 4, false);
}

static void read_code(Assembler *core, UNUSED int variant) {
    int64_t width = asm_read_number(core, 16, 32);
    if (width != 16 && width != 32) fail_input("expected 16 or 32");
    choose_instruction_set(core, width == 16);
}

static void mark_thumb_function(Assembler *core, UNUSED int variant) {
    choose_instruction_set(core, true);
    if (scan_peek(&core->scanner))
        asm_read_symbol(core)->is_thumb = true;
    else
        core->next_label_is_thumb = true;
}

static void set_thumb_symbol(Assembler *core, UNUSED int variant) {
    asm_read_assignment(core)->is_thumb = true;
}

static void read_syntax(Assembler *core, UNUSED int variant) {
    bool is_divided = scan_accept_word(&core->scanner, "divided");
    if (!is_divided && !scan_accept_word(&core->scanner, "unified"))
        scan_fail(&core->scanner, "'unified' or 'divided'");
    arm_assembler_of(core)->is_divided = is_divided;
}

static String read_lowercase_name(Assembler *core) {
    String name = scan_peek(&core->scanner) == '"' ? scan_string(&core->scanner, core->arena)
                                                   : scan_until_separator(&core->scanner);
    if (!name.length) scan_fail(&core->scanner, "a name");
    char *lowered = arena_allocate(core->arena, name.length);
    for (size_t index = 0; index < name.length; index++) lowered[index] = (char)to_lowercase(name.data[index]);
    return (String){lowered, name.length};
}

enum { NAMES_CPU, NAMES_ARCHITECTURE, NAMES_FPU, NAMES_EXTENSION };

// A floating-point unit that was chosen before outlasts a new processor.
static void read_processor(Assembler *core, int what) {
    ArmAssembler *assembler = arm_assembler_of(core);
    ArmSubtarget *subtarget = &assembler->subtarget;
    uint64_t fpu = subtarget->features & ARM_FPU_FEATURES;
    String name = read_lowercase_name(core);
    switch (what) {
    case NAMES_CPU: arm_subtarget_set_cpu(subtarget, name); break;
    case NAMES_ARCHITECTURE: arm_subtarget_set_architecture(subtarget, name); break;
    case NAMES_FPU: arm_subtarget_set_fpu(subtarget, name); break;
    default: arm_subtarget_apply_extension(subtarget, name);
    }
    if (what <= NAMES_ARCHITECTURE && !string_contains(name, STRING("+")))
        subtarget->features = (subtarget->features & ~ARM_FPU_FEATURES) | fpu;
    arm_adopt_subtarget(assembler);
}

static void read_object_architecture(Assembler *core, UNUSED int variant) {
    ArmAssembler *assembler = arm_assembler_of(core);
    ArmSubtarget named = assembler->subtarget;
    arm_subtarget_set_architecture(&named, read_lowercase_name(core));
    assembler->stated.tags[ARM_TAG_CPU_ARCH].is_set = true;
    assembler->stated.tags[ARM_TAG_CPU_ARCH].number = named.architecture->attribute;
    arm_adopt_subtarget(assembler);
}

// By the number of the build attribute.
static const char TAG_NAMES[][32] = {
    [4] = "tag_cpu_raw_name",
    "tag_cpu_name",
    "tag_cpu_arch",
    "tag_cpu_arch_profile",
    "tag_arm_isa_use",
    "tag_thumb_isa_use",
    "tag_fp_arch",
    "tag_wmmx_arch",
    "tag_advanced_simd_arch",
    "tag_pcs_config",
    "tag_abi_pcs_r9_use",
    "tag_abi_pcs_rw_data",
    "tag_abi_pcs_ro_data",
    "tag_abi_pcs_got_use",
    "tag_abi_pcs_wchar_t",
    "tag_abi_fp_rounding",
    "tag_abi_fp_denormal",
    "tag_abi_fp_exceptions",
    "tag_abi_fp_user_exceptions",
    "tag_abi_fp_number_model",
    "tag_abi_align_needed",
    "tag_abi_align_preserved",
    "tag_abi_enum_size",
    "tag_abi_hardfp_use",
    "tag_abi_vfp_args",
    "tag_abi_wmmx_args",
    "tag_abi_optimization_goals",
    "tag_abi_fp_optimization_goals",
    "tag_compatibility",
    [34] = "tag_cpu_unaligned_access",
    [36] = "tag_fp_hp_extension",
    [38] = "tag_abi_fp_16bit_format",
    [42] = "tag_mpextension_use",
    [44] = "tag_div_use",
    [46] = "tag_dsp_extension",
    [48] = "tag_mve_arch",
    [64] = "tag_nodefaults",
    "tag_also_compatible_with",
    "tag_t2ee_use",
    "tag_conformance",
    "tag_virtualization_use",
};

static uint32_t read_tag(Assembler *core) {
    if (scan_accept_word(&core->scanner, "tag_abi_align8_needed")) return ARM_TAG_ABI_ALIGN_NEEDED;
    if (scan_accept_word(&core->scanner, "tag_abi_align8_preserved")) return ARM_TAG_ABI_ALIGN_PRESERVED;
    if (scan_accept_word(&core->scanner, "tag_vfp_arch")) return ARM_TAG_FP_ARCH;
    for (uint32_t tag = 0; tag < COUNT_OF(TAG_NAMES); tag++)
        if (TAG_NAMES[tag][0] && scan_accept_word(&core->scanner, TAG_NAMES[tag])) return tag;
    return (uint32_t)asm_read_number(core, ARM_TAG_CPU_RAW_NAME, ARM_TAG_LIMIT - 1);
}

static void read_attribute(Assembler *core, UNUSED int variant) {
    ArmAssembler *assembler = arm_assembler_of(core);
    uint32_t tag = read_tag(core);
    assembler->stated.tags[tag].is_set = true;
    if (arm_tag_has_number(tag)) {
        scan_expect(&core->scanner, ',');
        assembler->stated.tags[tag].number = (uint32_t)asm_read_number(core, 0, UINT32_MAX);
    }
    if (arm_tag_has_text(tag)) {
        scan_expect(&core->scanner, ',');
        assembler->stated.tags[tag].text = string_from(scan_string(&core->scanner, core->arena).data);
    }
    assembler->attributes->tags[tag] = assembler->stated.tags[tag];
}

// The variant is the size; 0 if it follows from the bits.
static void read_raw_instructions(Assembler *core, int stated_size) {
    bool is_thumb = core->code_kind == CONTENT_THUMB;
    if (stated_size && !is_thumb) fail_input("ARM instructions have one size, so write plain .inst");
    do {
        uint32_t bits = (uint32_t)asm_read_number(core, 0, stated_size == 2 ? UINT16_MAX : UINT32_MAX);
        unsigned size = stated_size ? (unsigned)stated_size : is_thumb && bits <= UINT16_MAX ? 2 : 4;
        arm_store_instruction(asm_emit_bytes(core, size, core->code_kind), bits, size, is_thumb);
        arm_advance_it_block(arm_assembler_of(core));
    } while (scan_accept(&core->scanner, ','));
}

// As in GNU as, an alias also goes by its name in lowercase and in capitals.
static void set_alias(ArmAssembler *assembler, String name, unsigned number) {
    Arena *arena = assembler->core.arena;
    char *lowered = arena_allocate(arena, name.length);
    char *raised = arena_allocate(arena, name.length);
    for (size_t index = 0; index < name.length; index++) {
        lowered[index] = (char)to_lowercase(name.data[index]);
        raised[index] =
            (char)(lowered[index] >= 'a' && lowered[index] <= 'z' ? lowered[index] - 'a' + 'A' : lowered[index]);
    }
    const char *const spellings[] = {string_copy(arena, name).data, lowered, raised};
    for (size_t index = 0; index < COUNT_OF(spellings); index++)
        *string_map_slot(arena, &assembler->register_aliases, (String){spellings[index], name.length}) = number;
}

bool arm_read_register_alias(ArmAssembler *assembler, String name) {
    Scanner *scanner = &assembler->core.scanner;
    if (!scan_accept_word(scanner, ".req") && !scan_accept_word(scanner, ".dn") && !scan_accept_word(scanner, ".qn"))
        return false;
    unsigned number = arm_accept_register(assembler);
    if (!number) scan_fail(scanner, "a register");
    unsigned before = arm_find_register(assembler, name);
    if (before && before != number)
        fail_input("'%.*s' stands for %s already", STRING_ARGUMENTS(name), arm_register_names[before]);
    set_alias(assembler, name, number);
    return true;
}

static void forget_alias(Assembler *core, UNUSED int variant) {
    set_alias(arm_assembler_of(core), scan_expect_name(&core->scanner, "a register's alias"), 0);
}

const Directive arm_directives[] = {
    {".arm", choose_instruction_set, false},
    {".thumb", choose_instruction_set, true},
    {".force_thumb", choose_instruction_set, true},
    {".code", read_code},
    {".thumb_func", mark_thumb_function},
    {".thumb_set", set_thumb_symbol},
    {".syntax", read_syntax},
    {".cpu", read_processor, NAMES_CPU},
    {".arch", read_processor, NAMES_ARCHITECTURE},
    {".fpu", read_processor, NAMES_FPU},
    {".arch_extension", read_processor, NAMES_EXTENSION},
    {".object_arch", read_object_architecture},
    {".eabi_attribute", read_attribute},
    {".inst", read_raw_instructions, 0},
    {".inst.n", read_raw_instructions, 2},
    {".inst.w", read_raw_instructions, 4},
    {".ltorg", arm_emit_literals},
    {".pool", arm_emit_literals},
    {".unreq", forget_alias},
    {0},
};
