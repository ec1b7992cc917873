; A value that its expression loads may be wider than a word, so it is described by its address.
; RUN: thimble --target=thumbv7m-none-eabi %s -o %t.o && llvm-dwarfdump %t.o | FileCheck %s
; CHECK: DW_OP_fbreg -{{[0-9]+}}){{$}}
; CHECK-NEXT: DW_AT_name ("wide")

declare void @observe(ptr)

define void @holder() !dbg !3 {
  %place = alloca i64
    #dbg_value(ptr %place, !4, !DIExpression(DW_OP_deref), !5)
  call void @observe(ptr %place), !dbg !5
  ret void, !dbg !5
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "holder.c", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "holder", file: !1, type: !6, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocalVariable(name: "wide", scope: !3, type: !DIBasicType(name: "long long", size: 64, encoding: DW_ATE_signed))
!5 = !DILocation(line: 1, scope: !3)
!6 = !DISubroutineType(types: !{})
