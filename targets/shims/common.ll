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
define i64 @__devicertl_read_lane_above64(i64 %lanes, i64 %value, i32 %distance) alwaysinline {
  %halves = bitcast i64 %value to <2 x i32>
  %low = extractelement <2 x i32> %halves, i32 0
  %high = extractelement <2 x i32> %halves, i32 1
  %their_low = call i32 @__devicertl_read_lane_above(i64 %lanes, i32 %low, i32 %distance)
  %their_high = call i32 @__devicertl_read_lane_above(i64 %lanes, i32 %high, i32 %distance)
  %first = insertelement <2 x i32> poison, i32 %their_low, i32 0
  %both = insertelement <2 x i32> %first, i32 %their_high, i32 1
  %read = bitcast <2 x i32> %both to i64
  ret i64 %read
}
declare i32 @__devicertl_read_lane_above(i64, i32, i32)
define i64 @__devicertl_clock() alwaysinline {
  %ticks = call i64 @llvm.readsteadycounter()
  ret i64 %ticks
}
define void @__devicertl_trap() alwaysinline {
  call void @llvm.trap()
  unreachable
}
define i32 @__devicertl_is_constant(i32 %value) alwaysinline {
  %is = call i1 @llvm.is.constant.i32(i32 %value)
  %wide = zext i1 %is to i32
  ret i32 %wide
}

; OpenMPOpt makes `__kmpc_parallel_60` call the bodies of regions directly, so a body with a nested
; region forms a cycle with it. The inliner starts a cycle where its search from the kernel enters
; it. If that is `__kmpc_parallel_60`, the function becomes recursive and is never inlined. So the
; kernel's start gets a call to every body, which steers the search and never runs.
@some_body = internal addrspace(1) global ptr null
define void @__devicertl_note_body(ptr %body) alwaysinline {
  store atomic ptr %body, ptr addrspace(1) @some_body unordered, align 8
  ret void
}
define void @__devicertl_inline_bodies_first() alwaysinline {
  %zero = call i1 @__kmpc_not_until_inlined(i1 true)
  %one = call i1 @__kmpc_not_until_inlined(i1 false)
  %never = icmp eq i1 %zero, %one
  br i1 %never, label %steer, label %done
steer:
  %body = load atomic ptr, ptr addrspace(1) @some_body unordered, align 8
  ; OpenMPOpt skips a callee that has more parameters than the call has arguments.
  call void %body(
      ptr %body, ptr %body, ptr %body, ptr %body, ptr %body, ptr %body, ptr %body, ptr %body,
      ptr %body, ptr %body, ptr %body, ptr %body, ptr %body, ptr %body, ptr %body, ptr %body,
      ptr %body, ptr %body, ptr %body, ptr %body, ptr %body, ptr %body, ptr %body, ptr %body,
      ptr %body, ptr %body, ptr %body, ptr %body, ptr %body, ptr %body, ptr %body, ptr %body,
      ptr %body, ptr %body, ptr %body, ptr %body, ptr %body, ptr %body, ptr %body, ptr %body,
      ptr %body, ptr %body, ptr %body, ptr %body, ptr %body, ptr %body, ptr %body, ptr %body,
      ptr %body, ptr %body, ptr %body, ptr %body, ptr %body, ptr %body, ptr %body, ptr %body,
      ptr %body, ptr %body, ptr %body, ptr %body, ptr %body, ptr %body, ptr %body, ptr %body,
      ptr %body, ptr %body) noinline
  br label %done
done:
  ret void
}
define i1 @__kmpc_not_until_inlined(i1 %value) noinline nounwind willreturn memory(none) {
  %not = xor i1 %value, true
  ret i1 %not
}

; LLVM discounts a use by `llvm.fake.use` or in an operand bundle.
define void @__devicertl_let_escape(ptr %function) alwaysinline {
  call void asm sideeffect "", "X"(ptr %function) nosync nounwind willreturn memory(inaccessiblemem: readwrite) "llvm.assume"="ompx_no_call_asm"
  ret void
}
; OpenMPOpt cannot see into assembly; the assumption tells it that no parallel region hides there.
define void @__devicertl_opaque_call() alwaysinline {
  call void asm sideeffect "", ""() nounwind "llvm.assume"="omp_no_openmp"
  ret void
}
