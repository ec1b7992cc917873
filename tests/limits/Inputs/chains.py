"""chains.py N: writes files in which N things of one kind each depend on the one before."""

import sys
from pathlib import Path

COUNT = int(sys.argv[1])
TRIPLE = 'target triple = "armv7a-none-eabihf"\n'
DEBUG = """!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!3}
!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = distinct !DISubprogram(name: "f", file: !1, type: !4, unit: !0, spFlags: DISPFlagDefinition)
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !DISubroutineType(types: !{})
"""


def links(link: str) -> str:
    """Copies of `link`, with THIS and PREVIOUS as numbers from FIRST to LAST."""
    return "".join(link.replace("THIS", str(11 + n)).replace("PREVIOUS", str(10 + n)) + "\n" for n in range(COUNT))


def values(kind: str, link: str, end: str = "") -> str:
    start = f"define void @f({kind} %vFIRST, {kind} %other, ptr %p, i1 %c) {{\n"
    return start + links(link) + (end or f"store {kind} %vLAST, ptr %p") + "\nret void }"


def blocks(link: str) -> str:
    start = "define i32 @f(i32 %vFIRST, ptr noalias %p, ptr %q, i1 %c) {\nstore i32 1, ptr %p\nbr label %bFIRST\n"
    return start + links("bPREVIOUS: " + link) + "bLAST: %r = load i32, ptr %p\nret i32 %r }"


def described(first: str, link: str, scope: str, kind: str) -> str:
    return (
        f"define void @f(i32 %a) !dbg !2 {{\n#dbg_value(i32 %a, !5, !DIExpression(), !6)\nret void, !dbg !6 }}\n{DEBUG}"
        f'!5 = !DILocalVariable(name: "a", scope: {scope}, type: {kind})\n!6 = !DILocation(line: 1, scope: {scope})\n'
        f"!FIRST = {first}\n" + links("!THIS = " + link)
    )


INTEGER = '!DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)'
BRANCH = "br i1 %vLAST, label %yes, label %no\nyes: store i8 0, ptr %p\nbr label %no\nno:"
CHAINS = {
    "sums.ll": values("i32", "%vTHIS = add i32 %vPREVIOUS, %other"),
    "products.ll": values("i64", "%vTHIS = mul i64 %vPREVIOUS, %vPREVIOUS"),
    "negations.ll": values("i1", "%vTHIS = xor i1 %vPREVIOUS, true", BRANCH),
    "conditions.ll": values("i1", "%vTHIS = select i1 %vPREVIOUS, i1 %other, i1 %c", BRANCH),
    "masks.ll": values(
        "<4 x i1>",
        "%vTHIS = xor <4 x i1> %vPREVIOUS, splat (i1 true)",
        "%x = load <4 x i32>, ptr %p\n%y = select <4 x i1> %vLAST, <4 x i32> %x, <4 x i32> splat (i32 5)\n"
        "store <4 x i32> %y, ptr %p",
    ),
    "addresses.ll": values("ptr", "%vTHIS = getelementptr i8, ptr %vPREVIOUS, i32 1", "store i8 0, ptr %vLAST"),
    "members.ll": values("{i8, i8}", "%vTHIS = insertvalue {i8, i8} %vPREVIOUS, i8 1, 0"),
    "shuffles.ll": values(
        "<2 x i32>", "%vTHIS = shufflevector <2 x i32> %vPREVIOUS, <2 x i32> %other, <2 x i32> <i32 1, i32 2>"
    ),
    "loop.ll": "define void @f(ptr %p, i32 %n) {\ne: br label %l\nl: %vFIRST = phi i32 [0, %e], [%i, %l]\n"
    + links("%vTHIS = mul i32 %vPREVIOUS, %n")
    + "%q = getelementptr i32, ptr %p, i32 %vFIRST\nstore i32 %vLAST, ptr %q\n%i = add i32 %vFIRST, 1\n"
    "%c = icmp ult i32 %i, %n\nbr i1 %c, label %l, label %x\nx: ret void }",
    "jumps.ll": blocks("br label %bTHIS"),
    "exits.ll": blocks("%cTHIS = load volatile i1, ptr %q\nbr i1 %cTHIS, label %bTHIS, label %bLAST"),
    "calls.ll": "declare void @fFIRST()\n@root = global ptr @fLAST\n"
    + links("define internal void @fTHIS() noinline { call void @fPREVIOUS() ret void }"),
    "variables.ll": "@vFIRST = global i8 0\n@root = global ptr @vLAST\n"
    + links("@vTHIS = internal constant ptr @vPREVIOUS"),
    "aliases.ll": "@vFIRST = global i8 0\n" + links("@vTHIS = alias i8, ptr @vPREVIOUS"),
    "types.ll": "%tFIRST = type { i8 }\n" + links("%tTHIS = type { %tPREVIOUS }") + "@v = global %tLAST undef",
    "forward-types.ll": links("%tPREVIOUS = type { %tTHIS }") + "%tLAST = type { i8 }\n@v = global %tFIRST undef",
    "nodes.ll": "!named = !{!LAST}\n!FIRST = !{}\n" + links("!THIS = !{!PREVIOUS}"),
    "alias-tags.ll": "define i8 @f(ptr %p, ptr %q) {\nstore i8 1, ptr %p, !tbaa !0\nstore i8 2, ptr %q, !tbaa !1\n"
    "%v = load i8, ptr %p, !tbaa !0\nret i8 %v }\n!0 = !{!LAST, !LAST, i64 0}\n!1 = !{!11, !11, i64 0}\n"
    '!FIRST = !{!"root"}\n' + links('!THIS = !{!"tTHIS", !PREVIOUS, i64 0}'),
    "typedefs.ll": described(INTEGER, "!DIDerivedType(tag: DW_TAG_typedef, baseType: !PREVIOUS)", "!2", "!LAST"),
    "classes.ll": described(
        INTEGER, "!DICompositeType(tag: DW_TAG_structure_type, elements: !{!PREVIOUS})", "!2", "!LAST"
    ),
    "namespaces.ll": described(
        '!DINamespace(name: "n", scope: null)',
        '!DINamespace(name: "n", scope: !PREVIOUS)',
        "!2",
        '!DICompositeType(tag: DW_TAG_structure_type, name: "s", scope: !LAST)',
    ),
    "scopes.ll": described(
        "distinct !DILexicalBlock(scope: !2)", "distinct !DILexicalBlock(scope: !PREVIOUS)", "!LAST", INTEGER
    ),
    "inlinings.ll": "declare void @fFIRST()\n@root = global ptr @fLAST\n"
    + DEBUG
    + links(
        "define internal void @fTHIS() alwaysinline !dbg !THIS {\n"
        "call void @fPREVIOUS(), !dbg !DILocation(line: 1, scope: !THIS)\nret void }\n"
        '!THIS = distinct !DISubprogram(name: "f", file: !1, type: !4, unit: !0, spFlags: DISPFlagDefinition)'
    ),
    "equates.s": links("vPREVIOUS = vTHIS") + "vLAST: .word vFIRST",
    "global-equates.s": "vFIRST:\n" + links(".globl vTHIS; vTHIS = vPREVIOUS") + ".word vLAST",
    "sums.s": ".word a" + "+a-a" * COUNT,
    "brackets.s": ".word " + "(-" * COUNT + "1" + ")" * COUNT,
    "macros.s": ".macro mFIRST; .endm\n" + links(".macro mTHIS; mPREVIOUS; .endm") + "mLAST",
    "repetitions.s": links(".rept 1") + links(".endr"),
    "conditionals.s": links(".if 1") + links(".endif"),
    "sections.s": links(".pushsection sTHIS") + links(".popsection"),
    "sizes.s": links("vPREVIOUS: .space (vLAST - vTHIS) & 1") + "vLAST:",
}

for name, text in CHAINS.items():
    text = text.replace("FIRST", "10").replace("LAST", str(10 + COUNT))
    Path(name).write_text((TRIPLE if name.endswith(".ll") else "") + text + "\n")
