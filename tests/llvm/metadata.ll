; Hints and debug information survive each way in and out.
; RUN: thimble opt -S --verify %s | FileCheck %s
; RUN: opt %s | thimble opt -S | FileCheck %s
; RUN: thimble opt %s | opt | thimble opt -S | FileCheck %s
; RUN: thimble opt %s | thimble opt -S | FileCheck %s
; RUN: thimble opt -S %s | opt -disable-output 2>&1 | count 0

; CHECK: @counter = global i32 0, !dbg [[GLOBAL:![0-9]+]]
@counter = global i32 0, !dbg !10

; Tags with equal contents are one tag. Several ranges become the one that covers them.
; CHECK-LABEL: @hints(
; CHECK: load i8, ptr %0, align 1, !tbaa [[TAG:![0-9]+]], !range !{i8 -3, i8 9}, !noundef !{}
; CHECK: load ptr, ptr %0, align 8, !tbaa [[TAG]], !nonnull !{}, !align !{i64 16}
; CHECK: br label %loop, !llvm.loop [[LOOP:![0-9]+]]
define void @hints(ptr %p) {
  %byte = load i8, ptr %p, !tbaa !22, !range !{i8 -3, i8 0, i8 5, i8 9}, !noundef !{}, !unknown !{}
  %pointer = load ptr, ptr %p, !tbaa !24, !nonnull !{}, !align !{i64 16}
  br label %loop
loop:
  br label %loop, !llvm.loop !25
}

; CHECK: define i32 @traced(i32 %0) !dbg [[FUNCTION:![0-9]+]]
; CHECK-NEXT: #dbg_value(i32 %0, [[VARIABLE:![0-9]+]], !DIExpression(DW_OP_plus_uconst, 6, DW_OP_stack_value), [[PLACE:![0-9]+]])
; CHECK-NEXT: add i32 %0, 1, !dbg [[INLINED:![0-9]+]]
; CHECK-NEXT: #dbg_value(ptr null, [[VARIABLE]], !DIExpression(DW_OP_constu, 7, DW_OP_stack_value), [[PLACE]])
; CHECK-NEXT: ret i32 %{{.*}}, !dbg [[END:![0-9]+]]
define i32 @traced(i32 %x) !dbg !4 {
    #dbg_value(i32 %x, !7, !DIExpression(DW_OP_plus_uconst, 6, DW_OP_stack_value), !8)
  %y = add i32 %x, 1, !dbg !DILocation(line: 9, scope: !4, inlinedAt: !9)
    #dbg_value(i32 7, !7, !DIExpression(), !8)
  ret i32 %y, !dbg !DILocation(line: 4, scope: !4)
}

; CHECK-DAG: [[LOOP]] = distinct !{[[LOOP]], !{{[0-9]+}}}
; CHECK-DAG: [[FUNCTION]] = distinct !DISubprogram(name: "traced", file: !{{[0-9]+}}, line: 2, type: !{{[0-9]+}}, spFlags: DISPFlagDefinition | DISPFlagOptimized, flags: DIFlagPrototyped, unit:
; CHECK-DAG: [[PLACE]] = !DILocation(line: 3, column: 4, scope: [[FUNCTION]])
; CHECK-DAG: [[END]] = !DILocation(line: 4, scope: [[FUNCTION]])
; CHECK-DAG: [[INLINED]] = !DILocation(line: 9, scope: [[FUNCTION]], inlinedAt: [[CALL:![0-9]+]])
; CHECK-DAG: [[CALL]] = distinct !DILocation(line: 5, scope: [[FUNCTION]])
; CHECK-DAG: [[GLOBAL]] = !DIGlobalVariableExpression(
; CHECK-DAG: !DIFile(filename: "a.c", directory: "", checksumkind: CSK_MD5, checksum: "00112233445566778899aabbccddeeff")
; CHECK-DAG: !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
; CHECK-DAG: !DISubrange(count: 3, lowerBound: -1)
; CHECK-DAG: !DIEnumerator(name: "low", value: -5)
; CHECK-DAG: !DIEnumerator(name: "high", value: 18446744073709551615, isUnsigned: true)
!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, emissionKind: FullDebug, enums: !{!13}, globals: !{!10})
!2 = !DIFile(filename: "a.c", directory: "", checksumkind: CSK_MD5, checksum: "00112233445566778899aabbccddeeff")
!3 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!4 = distinct !DISubprogram(name: "traced", file: !2, line: 2, type: !5, isOptimized: true, flags: DIFlagPrototyped, unit: !1)
!5 = !DISubroutineType(types: !{!3, !3})
!7 = !DILocalVariable(name: "x", arg: 1, scope: !4, type: !3)
!8 = !DILocation(line: 3, column: 4, scope: !4)
!9 = distinct !DILocation(line: 5, scope: !4)
!10 = !DIGlobalVariableExpression(var: !11, expr: !DIExpression())
!11 = distinct !DIGlobalVariable(name: "counter", scope: !1, type: !12)
!12 = !DICompositeType(tag: DW_TAG_array_type, baseType: !3, size: 96, elements: !{!DISubrange(count: 3, lowerBound: -1)})
!13 = !DICompositeType(tag: DW_TAG_enumeration_type, elements: !{!14, !15})
!14 = !DIEnumerator(name: "low", value: -5)
!15 = !DIEnumerator(name: "high", value: 18446744073709551615, isUnsigned: true)
!20 = !{!"root"}
!21 = !{!"char", !20, i64 0}
!22 = !{!21, !21, i64 0}
!23 = !{!"char", !20, i64 0}
!24 = !{!23, !23, i64 0}
!25 = distinct !{!25, !{!"llvm.loop.mustprogress"}, !{!"llvm.loop.unroll.disable"}}
