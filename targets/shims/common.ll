; What devicertl/src/arch needs on both families and Rust cannot express.

; Libomptarget fills this in when it loads the image.
@__omp_rtl_device_environment = weak protected addrspace(4) global { i32, i32, i32, i32, i64, i64, i64, i64 } zeroinitializer, align 8
@DynamicSharedBuffer = external addrspace(3) global [0 x i8], align 16

define ptr @__devicertl_device_environment() alwaysinline {
  ret ptr addrspacecast (ptr addrspace(4) @__omp_rtl_device_environment to ptr)
}
define ptr @__devicertl_dynamic_shared() alwaysinline {
  ret ptr addrspacecast (ptr addrspace(3) @DynamicSharedBuffer to ptr)
}
define i32 @__devicertl_pick_axis(i32 %axis, i32 %x, i32 %y, i32 %z) alwaysinline {
  %is_x = icmp eq i32 %axis, 0
  %is_y = icmp eq i32 %axis, 1
  %y_or_z = select i1 %is_y, i32 %y, i32 %z
  %picked = select i1 %is_x, i32 %x, i32 %y_or_z
  ret i32 %picked
}
define void @__devicertl_store_together(ptr %at, i16 %value) alwaysinline {
  store atomic i16 %value, ptr %at unordered, align 2
  ret void
}
define double @__devicertl_sqrt(double %value) alwaysinline {
  %root = call double @llvm.sqrt.f64(double %value)
  ret double %root
}
define i64 @__devicertl_clock() alwaysinline {
  %ticks = call i64 @llvm.readsteadycounter()
  ret i64 %ticks
}
define i32 @__devicertl_is_constant(i32 %value) alwaysinline {
  %is = call i1 @llvm.is.constant.i32(i32 %value)
  %wide = zext i1 %is to i32
  ret i32 %wide
}

; Workaround(false-norecurse): given the set of bodies that `__kmpc_parallel_60` may call, OpenMPOpt
; calls each directly. A body with a nested region then makes that function recursive, after it has
; been marked `norecurse`. A step there and back hides a set, but not a single body. OpenMPOpt sees
; through it only if it knows that `is_needed` is 0 in every kernel. InstCombine removes it once the
; flag is known, which is in the link. So where regions may nest, the call is indirect until inlined.
define ptr @__devicertl_hide_callees(ptr %function, i64 %is_needed) alwaysinline {
  %flag = call i32 @__devicertl_assume_no_nesting()
  %wide = zext i32 %flag to i64
  %zero = lshr i64 %wide, 1
  %another_zero = lshr i64 %wide, 2
  %one = add i64 %zero, 1
  %another_one = add i64 %another_zero, 1
  %step = mul i64 %is_needed, %one
  %same_step = mul i64 %is_needed, %another_one
  %back = sub i64 0, %same_step
  %moved = getelementptr i8, ptr %function, i64 %step
  %same = getelementptr i8, ptr %moved, i64 %back
  ret ptr %same
}
declare i32 @__devicertl_assume_no_nesting()

; LLVM discounts a use by `llvm.fake.use` or in an operand bundle.
define void @__devicertl_let_escape(ptr %function) alwaysinline {
  call void asm sideeffect "", "X"(ptr %function) nosync nounwind willreturn memory(inaccessiblemem: readwrite) "llvm.assume"="ompx_no_call_asm"
  ret void
}
; Workaround(fence-after-barrier): OpenMPOpt deletes a fence of any scope if nothing has touched
; memory since an aligned barrier. This seems to.
define void @__devicertl_keep_fences() alwaysinline {
  call void asm sideeffect "", ""() nosync nounwind willreturn memory(inaccessiblemem: readwrite) "llvm.assume"="ompx_no_call_asm"
  ret void
}
; OpenMPOpt cannot see into assembly; the assumption tells it that no parallel region hides there.
define void @__devicertl_opaque_call() alwaysinline {
  call void asm sideeffect "", ""() nounwind "llvm.assume"="omp_no_openmp"
  ret void
}

; The link stage defines this as 1 in a program that leaves the runtime a 32-bit static loop.
@__devicertl_guards_loops = weak hidden addrspace(1) constant i32 0, align 4
define i32 @__devicertl_link_guards_loops() alwaysinline {
  %flag = load i32, ptr addrspace(1) @__devicertl_guards_loops
  ret i32 %flag
}

; `std::__throw_out_of_range_fmt`. Rust cannot define a variadic function.
define void @_ZSt24__throw_out_of_range_fmtPKcz(ptr %format, ...) {
  call void @_ZSt20__throw_out_of_rangePKc(ptr %format)
  unreachable
}
declare void @_ZSt20__throw_out_of_rangePKc(ptr)
