// The vocabularies of IR text. They are short, and searched in order. Among flags, a word for several bits comes before
// the words for its parts.
#include "llvm/words.h"

typedef struct {
    const char *text;
    uint32_t key; // its low byte is the length
    uint32_t number;
} Word;

// clang-format off
#define WORD(text, number) {text, WORD_KEY(text, sizeof(text) - 1), number}

static const Word LINKAGES[] = {
    WORD("external", LINKAGE_EXTERNAL), WORD("internal", LINKAGE_INTERNAL), WORD("private", LINKAGE_PRIVATE),
    WORD("linkonce_odr", LINKAGE_LINKONCE_ODR), WORD("weak_odr", LINKAGE_WEAK_ODR), WORD("weak", LINKAGE_WEAK),
    WORD("extern_weak", LINKAGE_EXTERN_WEAK), WORD("available_externally", LINKAGE_AVAILABLE_EXTERNALLY),
    WORD("linkonce", LINKAGE_LINKONCE), WORD("common", LINKAGE_COMMON), WORD("appending", LINKAGE_APPENDING), {0}};

static const Word VISIBILITIES[] = {
    WORD("default", VISIBILITY_DEFAULT), WORD("hidden", VISIBILITY_HIDDEN), WORD("protected", VISIBILITY_PROTECTED),
    {0}};

static const Word DLL_STORAGES[] = {
    WORD("dllimport", DLL_IMPORT), WORD("dllexport", DLL_EXPORT), {0}};

static const Word THREAD_LOCAL_MODELS[] = {
    WORD("localdynamic", TLS_LOCAL_DYNAMIC), WORD("initialexec", TLS_INITIAL_EXEC), WORD("localexec", TLS_LOCAL_EXEC),
    {0}};

static const Word ADDRESS_SIGNIFICANCES[] = {
    WORD("unnamed_addr", ADDRESS_UNNAMED), WORD("local_unnamed_addr", ADDRESS_LOCAL_UNNAMED), {0}};

static const Word COMDAT_KINDS[] = {
    WORD("any", COMDAT_ANY), WORD("exactmatch", COMDAT_EXACT_MATCH), WORD("largest", COMDAT_LARGEST),
    WORD("nodeduplicate", COMDAT_NO_DEDUPLICATE), WORD("samesize", COMDAT_SAME_SIZE), {0}};

static const Word CONVENTIONS[] = {
    WORD("ccc", 0), WORD("fastcc", 8), WORD("coldcc", 9), WORD("ghccc", 10), WORD("anyregcc", 13),
    WORD("preserve_mostcc", 14), WORD("preserve_allcc", 15), WORD("swiftcc", 16), WORD("cxx_fast_tlscc", 17),
    WORD("tailcc", 18), WORD("cfguard_checkcc", 19), WORD("swifttailcc", 20), WORD("preserve_nonecc", 21),
    WORD("x86_stdcallcc", 64), WORD("x86_fastcallcc", 65), WORD("arm_apcscc", 66), WORD("arm_aapcscc", 67),
    WORD("arm_aapcs_vfpcc", 68), WORD("msp430_intrcc", 69), WORD("x86_thiscallcc", 70), WORD("ptx_kernel", 71),
    WORD("ptx_device", 72), WORD("spir_func", 75), WORD("spir_kernel", 76), WORD("intel_ocl_bicc", 77),
    WORD("x86_64_sysvcc", 78), WORD("win64cc", 79), WORD("x86_vectorcallcc", 80), WORD("hhvmcc", 81),
    WORD("hhvm_ccc", 82), WORD("x86_intrcc", 83),
    WORD("amdgpu_vs", 87), WORD("amdgpu_gs", 88), WORD("amdgpu_ps", 89), WORD("amdgpu_cs", 90),
    WORD("amdgpu_kernel", 91), WORD("x86_regcallcc", 92), WORD("aarch64_vector_pcs", 97), {0}};

static const Word TYPES[] = {
    WORD("void", SCALAR_TYPE_INDEX(KIND_VOID, 0)), WORD("float", SCALAR_TYPE_INDEX(KIND_FLOAT, 32)),
    WORD("double", SCALAR_TYPE_INDEX(KIND_DOUBLE, 64)), WORD("label", SCALAR_TYPE_INDEX(KIND_LABEL, 0)),
    WORD("metadata", SCALAR_TYPE_INDEX(KIND_METADATA, 0)), WORD("half", SCALAR_TYPE_INDEX(KIND_HALF, 16)),
    WORD("bfloat", SCALAR_TYPE_INDEX(KIND_BFLOAT, 16)), WORD("fp128", SCALAR_TYPE_INDEX(KIND_FP128, 128)),
    WORD("x86_fp80", SCALAR_TYPE_INDEX(KIND_X86_FP80, 80)), WORD("ppc_fp128", SCALAR_TYPE_INDEX(KIND_PPC_FP128, 128)),
    WORD("token", SCALAR_TYPE_INDEX(KIND_TOKEN, 0)), {0}};

// The most frequent come first.
static const Word INSTRUCTIONS[] = {
    WORD("load", OP_LOAD), WORD("store", OP_STORE), WORD("call", OP_CALL), WORD("br", OP_BRANCH),
    WORD("getelementptr", OP_PTRADD), WORD("alloca", OP_ALLOCA), WORD("icmp", OP_ICMP), WORD("add", OP_ADD),
    WORD("bitcast", OP_BITCAST), WORD("zext", OP_ZEXT), WORD("ret", OP_RETURN), WORD("and", OP_AND),
    WORD("sub", OP_SUB), WORD("phi", OP_PHI), WORD("trunc", OP_TRUNC), WORD("sext", OP_SEXT), WORD("select", OP_SELECT),
    WORD("or", OP_OR), WORD("shl", OP_SHL), WORD("lshr", OP_LSHR), WORD("mul", OP_MUL), WORD("xor", OP_XOR),
    WORD("ashr", OP_ASHR), WORD("extractvalue", OP_EXTRACT_VALUE), WORD("insertvalue", OP_INSERT_VALUE),
    WORD("switch", OP_SWITCH), WORD("unreachable", OP_UNREACHABLE), WORD("ptrtoint", OP_PTRTOINT),
    WORD("inttoptr", OP_INTTOPTR), WORD("invoke", OP_INVOKE), WORD("landingpad", OP_LANDINGPAD),
    WORD("resume", OP_RESUME), WORD("udiv", OP_UDIV), WORD("sdiv", OP_SDIV), WORD("urem", OP_UREM),
    WORD("srem", OP_SREM), WORD("fadd", OP_FADD), WORD("fsub", OP_FSUB), WORD("fmul", OP_FMUL), WORD("fdiv", OP_FDIV),
    WORD("frem", OP_FREM), WORD("fneg", OP_FNEG), WORD("fcmp", OP_FCMP), WORD("fptrunc", OP_FPTRUNC),
    WORD("fpext", OP_FPEXT), WORD("fptoui", OP_FPTOUI), WORD("fptosi", OP_FPTOSI), WORD("uitofp", OP_UITOFP),
    WORD("sitofp", OP_SITOFP), WORD("freeze", OP_FREEZE), WORD("extractelement", OP_EXTRACT_ELEMENT),
    WORD("insertelement", OP_INSERT_ELEMENT), WORD("shufflevector", OP_SHUFFLE), WORD("cmpxchg", OP_CMPXCHG),
    WORD("atomicrmw", OP_ATOMICRMW), WORD("fence", OP_FENCE), WORD("va_arg", OP_VA_ARG),
    WORD("indirectbr", OP_INDIRECT_BRANCH), WORD("callbr", OP_CALLBR), WORD("addrspacecast", OP_ADDRSPACECAST),
    WORD("ptrtoaddr", PSEUDO_POINTER_TO_ADDRESS), {0}};

static const Word ADDRESS_FLAGS[] = {
    WORD("inbounds", FLAG_INBOUNDS | FLAG_NSW), WORD("nusw", FLAG_NSW), WORD("nuw", FLAG_NUW), {0}};

static const Word VIRTUALITIES[] = {
    WORD("DW_VIRTUALITY_none", 0), WORD("DW_VIRTUALITY_virtual", 1), WORD("DW_VIRTUALITY_pure_virtual", 2), {0}};

static const Word INTEGER_PREDICATES[] = {
    WORD("eq", ICMP_EQ), WORD("ne", ICMP_NE), WORD("ugt", ICMP_UGT), WORD("uge", ICMP_UGE), WORD("ult", ICMP_ULT),
    WORD("ule", ICMP_ULE), WORD("sgt", ICMP_SGT), WORD("sge", ICMP_SGE), WORD("slt", ICMP_SLT), WORD("sle", ICMP_SLE),
    {0}};

static const Word FLOAT_PREDICATES[] = {
    WORD("false", FCMP_FALSE), WORD("oeq", FCMP_OEQ), WORD("ogt", FCMP_OGT), WORD("oge", FCMP_OGE),
    WORD("olt", FCMP_OLT), WORD("ole", FCMP_OLE), WORD("one", FCMP_ONE), WORD("ord", FCMP_ORD), WORD("uno", FCMP_UNO),
    WORD("ueq", FCMP_UEQ), WORD("ugt", FCMP_UGT), WORD("uge", FCMP_UGE), WORD("ult", FCMP_ULT), WORD("ule", FCMP_ULE),
    WORD("une", FCMP_UNE), WORD("true", FCMP_TRUE), {0}};

static const Word ORDERINGS[] = {
    WORD("unordered", ORDERING_UNORDERED), WORD("monotonic", ORDERING_MONOTONIC), WORD("acquire", ORDERING_ACQUIRE),
    WORD("release", ORDERING_RELEASE), WORD("acq_rel", ORDERING_ACQUIRE_RELEASE), WORD("seq_cst", ORDERING_SEQUENTIAL),
    {0}};

static const Word ATOMIC_OPERATIONS[] = {
    WORD("xchg", ATOMIC_XCHG), WORD("add", ATOMIC_ADD), WORD("sub", ATOMIC_SUB), WORD("and", ATOMIC_AND),
    WORD("nand", ATOMIC_NAND), WORD("or", ATOMIC_OR), WORD("xor", ATOMIC_XOR), WORD("max", ATOMIC_MAX),
    WORD("min", ATOMIC_MIN), WORD("umax", ATOMIC_UMAX), WORD("umin", ATOMIC_UMIN), WORD("fadd", ATOMIC_FADD),
    WORD("fsub", ATOMIC_FSUB), WORD("fmax", ATOMIC_FMAX), WORD("fmin", ATOMIC_FMIN),
    WORD("uinc_wrap", ATOMIC_UINC_WRAP), WORD("udec_wrap", ATOMIC_UDEC_WRAP), WORD("usub_cond", ATOMIC_USUB_COND),
    WORD("usub_sat", ATOMIC_USUB_SAT), WORD("fmaximum", ATOMIC_FMAXIMUM), WORD("fminimum", ATOMIC_FMINIMUM), {0}};

static const Word INTEGER_FLAGS[] = {
    WORD("nuw", FLAG_NUW), WORD("nsw", FLAG_NSW), WORD("exact", FLAG_EXACT), WORD("disjoint", FLAG_DISJOINT),
    WORD("nneg", FLAG_NONNEGATIVE), WORD("samesign", FLAG_SAME_SIGN), {0}};

static const Word FLOAT_FLAGS[] = {
    WORD("fast", PROMISE_FLAGS), WORD("reassoc", FLAG_REASSOCIATE), WORD("nnan", FLAG_NO_NANS),
    WORD("ninf", FLAG_NO_INFINITIES), WORD("nsz", FLAG_NO_SIGNED_ZEROS), WORD("arcp", FLAG_RECIPROCAL),
    WORD("contract", FLAG_CONTRACT), WORD("afn", FLAG_APPROXIMATE), {0}};

static const Word MEMORY_ACCESSES[] = {
    WORD("none", 0), WORD("read", 1), WORD("write", 2), WORD("readwrite", 3), {0}};

static const Word ALLOCATION_KINDS[] = {
    WORD("alloc", 1), WORD("realloc", 2), WORD("free", 4), WORD("uninitialized", 8), WORD("zeroed", 16),
    WORD("aligned", 32), {0}};

static const Word FLOAT_CLASSES[] = {
    WORD("all", 1023), WORD("nan", 3), WORD("snan", 1), WORD("qnan", 2), WORD("inf", 516), WORD("ninf", 4),
    WORD("pinf", 512), WORD("zero", 96), WORD("nzero", 32), WORD("pzero", 64), WORD("sub", 144), WORD("nsub", 16),
    WORD("psub", 128), WORD("norm", 264), WORD("nnorm", 8), WORD("pnorm", 256), {0}};

static const Word TAGS[] = {
    WORD("DW_TAG_array_type", 0x1), WORD("DW_TAG_class_type", 0x2), WORD("DW_TAG_enumeration_type", 0x4),
    WORD("DW_TAG_formal_parameter", 0x5), WORD("DW_TAG_imported_declaration", 0x8), WORD("DW_TAG_label", 0xa),
    WORD("DW_TAG_lexical_block", 0xb), WORD("DW_TAG_member", 0xd), WORD("DW_TAG_pointer_type", 0xf),
    WORD("DW_TAG_reference_type", 0x10), WORD("DW_TAG_compile_unit", 0x11), WORD("DW_TAG_string_type", 0x12),
    WORD("DW_TAG_structure_type", 0x13), WORD("DW_TAG_subroutine_type", 0x15), WORD("DW_TAG_typedef", 0x16),
    WORD("DW_TAG_union_type", 0x17), WORD("DW_TAG_unspecified_parameters", 0x18), WORD("DW_TAG_variant", 0x19),
    WORD("DW_TAG_common_block", 0x1a), WORD("DW_TAG_inheritance", 0x1c), WORD("DW_TAG_module", 0x1e),
    WORD("DW_TAG_ptr_to_member_type", 0x1f), WORD("DW_TAG_set_type", 0x20), WORD("DW_TAG_subrange_type", 0x21),
    WORD("DW_TAG_base_type", 0x24), WORD("DW_TAG_const_type", 0x26), WORD("DW_TAG_constant", 0x27),
    WORD("DW_TAG_enumerator", 0x28), WORD("DW_TAG_file_type", 0x29), WORD("DW_TAG_friend", 0x2a),
    WORD("DW_TAG_namelist", 0x2b), WORD("DW_TAG_packed_type", 0x2d), WORD("DW_TAG_subprogram", 0x2e),
    WORD("DW_TAG_template_type_parameter", 0x2f), WORD("DW_TAG_template_value_parameter", 0x30),
    WORD("DW_TAG_thrown_type", 0x31), WORD("DW_TAG_variant_part", 0x33), WORD("DW_TAG_variable", 0x34),
    WORD("DW_TAG_volatile_type", 0x35), WORD("DW_TAG_restrict_type", 0x37), WORD("DW_TAG_interface_type", 0x38),
    WORD("DW_TAG_namespace", 0x39), WORD("DW_TAG_imported_module", 0x3a), WORD("DW_TAG_unspecified_type", 0x3b),
    WORD("DW_TAG_imported_unit", 0x3d), WORD("DW_TAG_shared_type", 0x40), WORD("DW_TAG_rvalue_reference_type", 0x42),
    WORD("DW_TAG_template_alias", 0x43), WORD("DW_TAG_dynamic_type", 0x46), WORD("DW_TAG_atomic_type", 0x47),
    WORD("DW_TAG_immutable_type", 0x4b), WORD("DW_TAG_GNU_template_template_param", 0x4106),
    WORD("DW_TAG_GNU_template_parameter_pack", 0x4107), {0}};

static const Word ENCODINGS[] = {
    WORD("DW_ATE_address", 0x1), WORD("DW_ATE_boolean", 0x2), WORD("DW_ATE_complex_float", 0x3),
    WORD("DW_ATE_float", 0x4), WORD("DW_ATE_signed", 0x5), WORD("DW_ATE_signed_char", 0x6),
    WORD("DW_ATE_unsigned", 0x7), WORD("DW_ATE_unsigned_char", 0x8), WORD("DW_ATE_imaginary_float", 0x9),
    WORD("DW_ATE_packed_decimal", 0xa), WORD("DW_ATE_numeric_string", 0xb), WORD("DW_ATE_edited", 0xc),
    WORD("DW_ATE_signed_fixed", 0xd), WORD("DW_ATE_unsigned_fixed", 0xe), WORD("DW_ATE_decimal_float", 0xf),
    WORD("DW_ATE_UTF", 0x10), WORD("DW_ATE_UCS", 0x11), WORD("DW_ATE_ASCII", 0x12), {0}};

static const Word LANGUAGES[] = {
    WORD("DW_LANG_C89", 0x1), WORD("DW_LANG_C", 0x2), WORD("DW_LANG_Ada83", 0x3), WORD("DW_LANG_C_plus_plus", 0x4),
    WORD("DW_LANG_Cobol74", 0x5), WORD("DW_LANG_Cobol85", 0x6), WORD("DW_LANG_Fortran77", 0x7),
    WORD("DW_LANG_Fortran90", 0x8), WORD("DW_LANG_Pascal83", 0x9), WORD("DW_LANG_Modula2", 0xa),
    WORD("DW_LANG_Java", 0xb), WORD("DW_LANG_C99", 0xc), WORD("DW_LANG_Ada95", 0xd), WORD("DW_LANG_Fortran95", 0xe),
    WORD("DW_LANG_PLI", 0xf), WORD("DW_LANG_ObjC", 0x10), WORD("DW_LANG_ObjC_plus_plus", 0x11),
    WORD("DW_LANG_UPC", 0x12), WORD("DW_LANG_D", 0x13), WORD("DW_LANG_Python", 0x14), WORD("DW_LANG_OpenCL", 0x15),
    WORD("DW_LANG_Go", 0x16), WORD("DW_LANG_Modula3", 0x17), WORD("DW_LANG_Haskell", 0x18),
    WORD("DW_LANG_C_plus_plus_03", 0x19), WORD("DW_LANG_C_plus_plus_11", 0x1a), WORD("DW_LANG_OCaml", 0x1b),
    WORD("DW_LANG_Rust", 0x1c), WORD("DW_LANG_C11", 0x1d), WORD("DW_LANG_Swift", 0x1e), WORD("DW_LANG_Julia", 0x1f),
    WORD("DW_LANG_Dylan", 0x20), WORD("DW_LANG_C_plus_plus_14", 0x21), WORD("DW_LANG_Fortran03", 0x22),
    WORD("DW_LANG_Fortran08", 0x23), WORD("DW_LANG_RenderScript", 0x24), WORD("DW_LANG_BLISS", 0x25),
    WORD("DW_LANG_Kotlin", 0x26), WORD("DW_LANG_Zig", 0x27), WORD("DW_LANG_Crystal", 0x28),
    WORD("DW_LANG_C_plus_plus_17", 0x2a), WORD("DW_LANG_C_plus_plus_20", 0x2b), WORD("DW_LANG_C17", 0x2c),
    WORD("DW_LANG_Mips_Assembler", 0x8001), {0}};

static const Word DWARF_CONVENTIONS[] = {
    WORD("DW_CC_normal", 0x1), WORD("DW_CC_program", 0x2), WORD("DW_CC_nocall", 0x3),
    WORD("DW_CC_pass_by_reference", 0x4), WORD("DW_CC_pass_by_value", 0x5), WORD("DW_CC_LLVM_vectorcall", 0xc0),
    WORD("DW_CC_LLVM_Win64", 0xc1), WORD("DW_CC_LLVM_X86_64SysV", 0xc2), WORD("DW_CC_LLVM_AAPCS", 0xc3),
    WORD("DW_CC_LLVM_AAPCS_VFP", 0xc4), WORD("DW_CC_LLVM_Swift", 0xc8), WORD("DW_CC_LLVM_PreserveMost", 0xc9),
    WORD("DW_CC_LLVM_PreserveAll", 0xca), {0}};

static const Word EMISSION_KINDS[] = {
    WORD("NoDebug", 0), WORD("FullDebug", 1), WORD("LineTablesOnly", 2), WORD("DebugDirectivesOnly", 3), {0}};

static const Word NAME_TABLE_KINDS[] = {
    WORD("Default", 0), WORD("GNU", 1), WORD("None", 2), WORD("Apple", 3), {0}};

static const Word CHECKSUM_KINDS[] = {
    WORD("CSK_MD5", 1), WORD("CSK_SHA1", 2), WORD("CSK_SHA256", 3), {0}};

static const Word MACRO_TYPES[] = {
    WORD("DW_MACINFO_define", 0x1), WORD("DW_MACINFO_undef", 0x2), WORD("DW_MACINFO_start_file", 0x3),
    WORD("DW_MACINFO_end_file", 0x4), {0}};

static const Word DEBUG_FLAGS[] = {
    WORD("DIFlagZero", 0), WORD("DIFlagPublic", 3), WORD("DIFlagPrivate", 1), WORD("DIFlagProtected", 2),
    WORD("DIFlagIndirectVirtualBase", 36), WORD("DIFlagFwdDecl", 1 << 2), WORD("DIFlagAppleBlock", 1 << 3),
    WORD("DIFlagVirtual", 1 << 5), WORD("DIFlagArtificial", 1 << 6), WORD("DIFlagExplicit", 1 << 7),
    WORD("DIFlagPrototyped", 1 << 8), WORD("DIFlagObjcClassComplete", 1 << 9), WORD("DIFlagObjectPointer", 1 << 10),
    WORD("DIFlagVector", 1 << 11), WORD("DIFlagStaticMember", 1 << 12), WORD("DIFlagLValueReference", 1 << 13),
    WORD("DIFlagRValueReference", 1 << 14), WORD("DIFlagExportSymbols", 1 << 15),
    WORD("DIFlagVirtualInheritance", 3 << 16), WORD("DIFlagSingleInheritance", 1 << 16),
    WORD("DIFlagMultipleInheritance", 2 << 16), WORD("DIFlagIntroducedVirtual", 1 << 18),
    WORD("DIFlagBitField", 1 << 19), WORD("DIFlagNoReturn", 1 << 20), WORD("DIFlagTypePassByValue", 1 << 22),
    WORD("DIFlagTypePassByReference", 1 << 23), WORD("DIFlagEnumClass", 1 << 24), WORD("DIFlagThunk", 1 << 25),
    WORD("DIFlagNonTrivial", 1 << 26), WORD("DIFlagBigEndian", 1 << 27), WORD("DIFlagLittleEndian", 1 << 28),
    WORD("DIFlagAllCallsDescribed", 1 << 29), {0}};

static const Word SUBPROGRAM_FLAGS[] = {
    WORD("DISPFlagZero", 0), WORD("DISPFlagVirtual", 1), WORD("DISPFlagPureVirtual", 2), WORD("DISPFlagLocalToUnit", 4),
    WORD("DISPFlagDefinition", 8), WORD("DISPFlagOptimized", 16), WORD("DISPFlagPure", 32),
    WORD("DISPFlagElemental", 64), WORD("DISPFlagRecursive", 128), WORD("DISPFlagMainSubprogram", 256),
    WORD("DISPFlagDeleted", 512), WORD("DISPFlagObjCDirect", 2048), {0}};

static const Word DWARF_OPERATIONS[] = {
    WORD("DW_OP_deref", 0x6), WORD("DW_OP_constu", 0x10), WORD("DW_OP_consts", 0x11), WORD("DW_OP_dup", 0x12),
    WORD("DW_OP_drop", 0x13), WORD("DW_OP_over", 0x14), WORD("DW_OP_swap", 0x16), WORD("DW_OP_rot", 0x17),
    WORD("DW_OP_xderef", 0x18), WORD("DW_OP_abs", 0x19), WORD("DW_OP_and", 0x1a), WORD("DW_OP_div", 0x1b),
    WORD("DW_OP_minus", 0x1c), WORD("DW_OP_mod", 0x1d), WORD("DW_OP_mul", 0x1e), WORD("DW_OP_neg", 0x1f),
    WORD("DW_OP_not", 0x20), WORD("DW_OP_or", 0x21), WORD("DW_OP_plus", 0x22), WORD("DW_OP_plus_uconst", 0x23),
    WORD("DW_OP_shl", 0x24), WORD("DW_OP_shr", 0x25), WORD("DW_OP_shra", 0x26), WORD("DW_OP_xor", 0x27),
    WORD("DW_OP_eq", 0x29), WORD("DW_OP_ge", 0x2a), WORD("DW_OP_gt", 0x2b), WORD("DW_OP_le", 0x2c),
    WORD("DW_OP_lt", 0x2d), WORD("DW_OP_ne", 0x2e), WORD("DW_OP_lit0", 0x30), WORD("DW_OP_regx", 0x90),
    WORD("DW_OP_bregx", 0x92), WORD("DW_OP_deref_size", 0x94), WORD("DW_OP_xderef_size", 0x95),
    WORD("DW_OP_push_object_address", 0x97), WORD("DW_OP_stack_value", 0x9f), WORD("DW_OP_LLVM_fragment", 0x1000),
    WORD("DW_OP_LLVM_convert", 0x1001), WORD("DW_OP_LLVM_tag_offset", 0x1002), WORD("DW_OP_LLVM_entry_value", 0x1003),
    WORD("DW_OP_LLVM_implicit_pointer", 0x1004), WORD("DW_OP_LLVM_arg", 0x1005),
    WORD("DW_OP_LLVM_extract_bits_sext", 0x1006), WORD("DW_OP_LLVM_extract_bits_zext", 0x1007), {0}};
// clang-format on

static const Word *const VOCABULARIES[] = {
    [WORDS_LINKAGE] = LINKAGES,
    [WORDS_VISIBILITY] = VISIBILITIES,
    [WORDS_DLL_STORAGE] = DLL_STORAGES,
    [WORDS_THREAD_LOCAL_MODEL] = THREAD_LOCAL_MODELS,
    [WORDS_ADDRESS_SIGNIFICANCE] = ADDRESS_SIGNIFICANCES,
    [WORDS_COMDAT_KIND] = COMDAT_KINDS,
    [WORDS_CONVENTION] = CONVENTIONS,
    [WORDS_TYPE] = TYPES,
    [WORDS_INSTRUCTION] = INSTRUCTIONS,
    [WORDS_ADDRESS_FLAG] = ADDRESS_FLAGS,
    [WORDS_VIRTUALITY] = VIRTUALITIES,
    [WORDS_INTEGER_PREDICATE] = INTEGER_PREDICATES,
    [WORDS_FLOAT_PREDICATE] = FLOAT_PREDICATES,
    [WORDS_ORDERING] = ORDERINGS,
    [WORDS_ATOMIC_OPERATION] = ATOMIC_OPERATIONS,
    [WORDS_INTEGER_FLAG] = INTEGER_FLAGS,
    [WORDS_FLOAT_FLAG] = FLOAT_FLAGS,
    [WORDS_MEMORY_ACCESS] = MEMORY_ACCESSES,
    [WORDS_ALLOCATION_KIND] = ALLOCATION_KINDS,
    [WORDS_FLOAT_CLASS] = FLOAT_CLASSES,
    [WORDS_TAG] = TAGS,
    [WORDS_ENCODING] = ENCODINGS,
    [WORDS_LANGUAGE] = LANGUAGES,
    [WORDS_DWARF_CONVENTION] = DWARF_CONVENTIONS,
    [WORDS_EMISSION_KIND] = EMISSION_KINDS,
    [WORDS_NAME_TABLE_KIND] = NAME_TABLE_KINDS,
    [WORDS_CHECKSUM_KIND] = CHECKSUM_KINDS,
    [WORDS_MACRO_TYPE] = MACRO_TYPES,
    [WORDS_DEBUG_FLAG] = DEBUG_FLAGS,
    [WORDS_SUBPROGRAM_FLAG] = SUBPROGRAM_FLAGS,
    [WORDS_DWARF_OPERATION] = DWARF_OPERATIONS,
};

bool look_up_word(Vocabulary vocabulary, String text, uint32_t *number) {
    if (text.length - 1 >= UINT8_MAX) return false;
    uint32_t key = WORD_KEY(text.data, text.length);
    for (const Word *word = VOCABULARIES[vocabulary]; word->key; word++) {
        if (word->key != key || memcmp(word->text, text.data, text.length) != 0) continue;
        *number = word->number;
        return true;
    }
    return false;
}

const char *word_for(Vocabulary vocabulary, uint64_t number) {
    const Word *word = VOCABULARIES[vocabulary];
    while (word->text && word->number != number) word++;
    return word->text;
}

uint64_t append_flag_words(Buffer *output, Vocabulary vocabulary, uint64_t bits, const char *separator) {
    uint64_t rest = bits;
    for (const Word *word = VOCABULARIES[vocabulary]; rest && word->text; word++) {
        if (!word->number || (rest & word->number) != word->number) continue;
        if (rest != bits) buffer_append_text(output, separator);
        buffer_append_text(output, word->text);
        rest &= ~(uint64_t)word->number;
    }
    return rest;
}
