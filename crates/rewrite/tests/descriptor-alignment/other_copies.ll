; Data that is as long as a descriptor, a copy that has its alignment already, and a piece of one.
; build: gfx90a
target triple = "amdgcn-amd-amdhsa"

define void @_QPcopy(ptr %to, ptr %from) "devicertl-fortran" {
  call void @llvm.memcpy.p0.p0.i32(ptr %to, ptr %from, i32 48, i1 false)
  call void @llvm.memcpy.p0.p0.i32(ptr %to, ptr %from, i32 48, i1 false), !tbaa !1
  call void @llvm.memcpy.p0.p0.i32(ptr align 16 %to, ptr align 8 %from, i32 48, i1 false), !tbaa !3
  call void @llvm.memcpy.p0.p0.i32(ptr align 1 %to, ptr align 1 %from, i32 24, i1 false), !tbaa !3
  ret void
}

; Only flang's tags have that meaning.
define void @from_c(ptr %to, ptr %from) {
  call void @llvm.memcpy.p0.p0.i32(ptr %to, ptr %from, i32 48, i1 false), !tbaa !3
  ret void
}

!0 = !{!"Flang function root _QPcopy"}
!1 = !{!2, !2, i64 0}
!2 = !{!"any data access", !0, i64 0}
!3 = !{!4, !4, i64 0}
!4 = !{!"descriptor member", !0, i64 0}
