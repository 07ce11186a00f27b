; The AMDGPU half of devicertl/src/arch, which documents each function.

; Clang defines these flags in the user's code; the weak values serve code that does not.
@__omp_rtl_debug_kind = weak hidden addrspace(4) constant i32 0, align 4
@__omp_rtl_assume_no_thread_state = weak hidden addrspace(4) constant i32 0, align 4
@__omp_rtl_assume_no_nested_parallelism = weak hidden addrspace(4) constant i32 0, align 4
@__omp_rtl_assume_threads_oversubscription = weak hidden addrspace(4) constant i32 0, align 4
@__omp_rtl_assume_teams_oversubscription = weak hidden addrspace(4) constant i32 0, align 4

; Libomptarget fills this in when it loads the image.
@__llvm_rpc_client = weak protected addrspace(1) global { i32, ptr, ptr, ptr, ptr, [128 x i32] } zeroinitializer, align 8

define ptr @__devicertl_rpc_client() alwaysinline {
  ret ptr addrspacecast (ptr addrspace(1) @__llvm_rpc_client to ptr)
}
define i32 @__devicertl_assume_no_nesting() alwaysinline {
  %flag = load i32, ptr addrspace(4) @__omp_rtl_assume_no_nested_parallelism
  ret i32 %flag
}

; Geometry. The implicit kernel arguments start with three i32 block counts and three i16 sizes.
define i32 @__devicertl_thread_id(i32 %axis) alwaysinline {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %z = call i32 @llvm.amdgcn.workitem.id.z()
  %picked = call i32 @__devicertl_pick_axis(i32 %axis, i32 %x, i32 %y, i32 %z)
  ret i32 %picked
}
define i32 @__devicertl_block_id(i32 %axis) alwaysinline {
  %x = call range(i32 0, 2147483647) i32 @llvm.amdgcn.workgroup.id.x()
  %y = call range(i32 0, 2147483647) i32 @llvm.amdgcn.workgroup.id.y()
  %z = call range(i32 0, 2147483647) i32 @llvm.amdgcn.workgroup.id.z()
  %picked = call i32 @__devicertl_pick_axis(i32 %axis, i32 %x, i32 %y, i32 %z)
  ret i32 %picked
}
define i32 @__devicertl_grid_size(i32 %axis) alwaysinline {
  %arguments = call align 8 dereferenceable(256) ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %at = getelementptr inbounds i32, ptr addrspace(4) %arguments, i32 %axis
  %count = load i32, ptr addrspace(4) %at, !invariant.load !{}, !noundef !{}, !range !{i32 1, i32 -2147483648}
  ret i32 %count
}
define i32 @__devicertl_block_size(i32 %axis) alwaysinline {
  %arguments = call align 8 dereferenceable(256) ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %sizes = getelementptr inbounds i8, ptr addrspace(4) %arguments, i32 12
  %at = getelementptr inbounds i16, ptr addrspace(4) %sizes, i32 %axis
  %size = load i16, ptr addrspace(4) %at, !invariant.load !{}, !noundef !{}, !range !{i16 1, i16 1025}
  %wide = zext i16 %size to i32
  ret i32 %wide
}
; Launches that overlap in time keep their arguments at different addresses. A lock keeps 14 bits of
; the id, so the higher ones are folded in: arguments may lie 64 bytes apart, or a page, or 2 MiB.
define i32 @__devicertl_launch_id() alwaysinline {
  %arguments = call align 8 dereferenceable(256) ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %address = ptrtoint ptr addrspace(4) %arguments to i32
  %low = lshr i32 %address, 6
  %high = lshr i32 %address, 20
  %id = xor i32 %low, %high
  ret i32 %id
}

; Waves.
define i32 @__devicertl_warp_size() alwaysinline {
  %size = call range(i32 32, 65) i32 @llvm.amdgcn.wavefrontsize()
  ret i32 %size
}
define i32 @__devicertl_lane_id() alwaysinline {
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  ret i32 %lane
}
define i32 @__devicertl_lanes_in_lockstep() alwaysinline {
  ret i32 1
}
define i64 @__devicertl_active_lanes() alwaysinline {
  %lanes = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  ret i64 %lanes
}
define i64 @__devicertl_ballot(i64 %lanes, i32 %vote) alwaysinline {
  %yes = icmp ne i32 %vote, 0
  %votes = call i64 @llvm.amdgcn.ballot.i64(i1 %yes)
  %asked = and i64 %votes, %lanes
  ret i64 %asked
}
define i32 @__devicertl_read_first_lane(i64 %lanes, i32 %value) alwaysinline {
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %value)
  ret i32 %first
}
define i32 @__devicertl_read_lane(i64 %lanes, i32 %value, i32 %lane) alwaysinline {
  %byte = shl i32 %lane, 2
  %read = call i32 @llvm.amdgcn.ds.bpermute(i32 %byte, i32 %value)
  ret i32 %read
}
; bpermute takes the lane modulo the wave size, so the thread's number serves as its lane.
define i32 @__devicertl_read_lane_above(i64 %lanes, i32 %value, i32 %distance) alwaysinline {
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %lane = add i32 %thread, %distance
  %read = call i32 @__devicertl_read_lane(i64 %lanes, i32 %value, i32 %lane)
  ret i32 %read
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
; DPP moves within a row of 16 lanes, as part of an ALU instruction. Its pattern is an immediate.
; A rotation gives every lane a value, so no old one has to be copied for it to keep.
define i32 @__devicertl_tree_step32(i64 %lanes, i32 %value, i32 %distance) alwaysinline {
  switch i32 %distance, label %far [ i32 1, label %by1 i32 2, label %by2 i32 4, label %by4 i32 8, label %by8 ]
by1:
  %read1 = call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %value, i32 303, i32 15, i32 15, i1 true)
  ret i32 %read1
by2:
  %read2 = call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %value, i32 302, i32 15, i32 15, i1 true)
  ret i32 %read2
by4:
  %read4 = call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %value, i32 300, i32 15, i32 15, i1 true)
  ret i32 %read4
by8:
  %read8 = call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %value, i32 296, i32 15, i32 15, i1 true)
  ret i32 %read8
far:
  %size = call i32 @__devicertl_warp_size()
  %twice = shl i32 %distance, 1
  %is_last = icmp eq i32 %twice, %size
  br i1 %is_last, label %last, label %other
last:
  %one = call i32 @llvm.amdgcn.readlane.i32(i32 %value, i32 %distance)
  ret i32 %one
other:
  %any = call i32 @__devicertl_read_lane_above(i64 %lanes, i32 %value, i32 %distance)
  ret i32 %any
}
define i64 @__devicertl_tree_step64(i64 %lanes, i64 %value, i32 %distance) alwaysinline {
  switch i32 %distance, label %far [ i32 1, label %by1 i32 2, label %by2 i32 4, label %by4 i32 8, label %by8 ]
by1:
  %read1 = call i64 @llvm.amdgcn.update.dpp.i64(i64 poison, i64 %value, i32 303, i32 15, i32 15, i1 true)
  ret i64 %read1
by2:
  %read2 = call i64 @llvm.amdgcn.update.dpp.i64(i64 poison, i64 %value, i32 302, i32 15, i32 15, i1 true)
  ret i64 %read2
by4:
  %read4 = call i64 @llvm.amdgcn.update.dpp.i64(i64 poison, i64 %value, i32 300, i32 15, i32 15, i1 true)
  ret i64 %read4
by8:
  %read8 = call i64 @llvm.amdgcn.update.dpp.i64(i64 poison, i64 %value, i32 296, i32 15, i32 15, i1 true)
  ret i64 %read8
far:
  %size = call i32 @__devicertl_warp_size()
  %twice = shl i32 %distance, 1
  %is_last = icmp eq i32 %twice, %size
  br i1 %is_last, label %last, label %other
last:
  %one = call i64 @llvm.amdgcn.readlane.i64(i64 %value, i32 %distance)
  ret i64 %one
other:
  %any = call i64 @__devicertl_read_lane_above64(i64 %lanes, i64 %value, i32 %distance)
  ret i64 %any
}
define void @__devicertl_sync_lanes(i64 %lanes) alwaysinline {
  fence syncscope("wavefront") release
  call void @llvm.amdgcn.wave.barrier()
  fence syncscope("wavefront") acquire
  ret void
}

; Workaround(dropped-waits): the back end deletes a release's wait if it has not yet seen the stores of a loop
; that come before it. It leaves assembly alone. Before RDNA, a team's waves share one cache.
define void @__devicertl_finish_stores() alwaysinline {
  call void asm sideeffect ".if .amdgcn.gfx_generation_number >= 12\0As_wait_storecnt_dscnt 0\0A.elseif .amdgcn.gfx_generation_number >= 10\0As_waitcnt lgkmcnt(0)\0As_waitcnt_vscnt null, 0\0A.else\0As_waitcnt lgkmcnt(0)\0A.endif // devicertl: wait", ""() nosync nounwind willreturn memory(inaccessiblemem: readwrite) "llvm.assume"="ompx_no_call_asm"
  ret void
}
; Workaround(unawaited-write-back): after a fence, this also waits for the cache that it writes back.
define internal void @finish_stores_for_device() alwaysinline {
  call void asm sideeffect ".if .amdgcn.gfx_generation_number >= 12\0As_wait_storecnt_dscnt 0\0A.elseif .amdgcn.gfx_generation_number >= 10\0As_waitcnt lgkmcnt(0)\0As_waitcnt_vscnt null, 0\0A.else\0As_waitcnt vmcnt(0) lgkmcnt(0)\0A.endif // devicertl: wait", ""() nosync nounwind willreturn memory(inaccessiblemem: readwrite) "llvm.assume"="ompx_no_call_asm"
  ret void
}

; Barriers.
; OpenMPOpt deletes a redundant aligned barrier together with the assumptions before it. Hidden in
; this function, both last until its second run, when everything is inlined. It drops `noinline`
; after its first run because the name starts with `__kmpc`.
define void @__kmpc_aligned_barrier() convergent noinline nounwind {
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier() "llvm.assume"="ompx_aligned_barrier"
  fence syncscope("workgroup") acquire
  ret void
}
define void @__kmpc_guard_barrier() alwaysinline {
  call void @__kmpc_aligned_barrier()
  ret void
}
; RDNA needs this fence, because the waves of a block can have different caches.
define void @__devicertl_see_global_stores() alwaysinline {
  call void @__devicertl_keep_fences()
  fence syncscope("workgroup") acquire
  ret void
}
define void @__devicertl_block_barrier() alwaysinline {
  fence syncscope("workgroup") release
  call void @__devicertl_finish_stores()
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  ret void
}
; s_barrier always counts every wave of the block.
define i32 @__devicertl_try_warps_barrier(i32 %threads) alwaysinline {
  ret i32 0
}
define void @__devicertl_pause() alwaysinline {
  call void @llvm.amdgcn.s.sleep(i32 2)
  ret void
}

; Address spaces.
define i32 @__devicertl_is_private(ptr %address) alwaysinline {
  %is = call i1 @llvm.amdgcn.is.private(ptr %address)
  %wide = zext i1 %is to i32
  ret i32 %wide
}

; Fences. Every atomic below is relaxed, so ordering comes from these alone.
declare void @__devicertl_keep_fences()
define void @__devicertl_acquire_team() alwaysinline {
  fence syncscope("workgroup") acquire
  ret void
}
define void @__devicertl_release_team() alwaysinline {
  fence syncscope("workgroup") release
  call void @__devicertl_finish_stores()
  ret void
}
define void @__devicertl_acquire_device() alwaysinline {
  fence syncscope("agent") acquire
  ret void
}
define void @__devicertl_release_device() alwaysinline {
  call void @__devicertl_keep_fences()
  fence syncscope("agent") release
  call void @finish_stores_for_device()
  ret void
}
define void @__devicertl_acquire_system() alwaysinline {
  fence acquire
  ret void
}
define void @__devicertl_release_system() alwaysinline {
  call void @__devicertl_keep_fences()
  fence release
  call void @finish_stores_for_device()
  ret void
}
define void @__devicertl_flush() alwaysinline {
  call void @finish_stores_for_device()
  fence syncscope("agent") seq_cst
  call void @finish_stores_for_device()
  ret void
}

; Relaxed atomics among the threads of one device.
define i32 @__devicertl_peek32(ptr %at) alwaysinline {
  %value = load atomic i32, ptr %at syncscope("agent") unordered, align 4
  ret i32 %value
}
define i8 @__devicertl_load8(ptr %at) alwaysinline {
  %value = load atomic i8, ptr %at syncscope("agent") monotonic, align 1
  ret i8 %value
}
define void @__devicertl_store8(ptr %at, i8 %value) alwaysinline {
  store atomic i8 %value, ptr %at syncscope("agent") monotonic, align 1
  ret void
}
define i32 @__devicertl_load32(ptr %at) alwaysinline {
  %value = load atomic i32, ptr %at syncscope("agent") monotonic, align 4
  ret i32 %value
}
define void @__devicertl_store32(ptr %at, i32 %value) alwaysinline {
  store atomic i32 %value, ptr %at syncscope("agent") monotonic, align 4
  ret void
}
define i32 @__devicertl_add32(ptr %at, i32 %value) alwaysinline {
  %old = atomicrmw add ptr %at, i32 %value syncscope("agent") monotonic
  ret i32 %old
}
define void @__devicertl_hardware_add_float(ptr %at, float %value) alwaysinline {
  %old = atomicrmw fadd ptr %at, float %value syncscope("agent") monotonic
  ret void
}
define i32 @__devicertl_or32(ptr %at, i32 %value) alwaysinline {
  %old = atomicrmw or ptr %at, i32 %value syncscope("agent") monotonic
  ret i32 %old
}
define i32 @__devicertl_and32(ptr %at, i32 %value) alwaysinline {
  %old = atomicrmw and ptr %at, i32 %value syncscope("agent") monotonic
  ret i32 %old
}
define i32 @__devicertl_cas32(ptr %at, i32 %expected, i32 %value) alwaysinline {
  %pair = cmpxchg ptr %at, i32 %expected, i32 %value syncscope("agent") monotonic monotonic
  %old = extractvalue { i32, i1 } %pair, 0
  ret i32 %old
}
define i64 @__devicertl_load64(ptr %at) alwaysinline {
  %value = load atomic i64, ptr %at syncscope("agent") monotonic, align 8
  ret i64 %value
}
define void @__devicertl_store64(ptr %at, i64 %value) alwaysinline {
  store atomic i64 %value, ptr %at syncscope("agent") monotonic, align 8
  ret void
}
define i64 @__devicertl_add64(ptr %at, i64 %value) alwaysinline {
  %old = atomicrmw add ptr %at, i64 %value syncscope("agent") monotonic
  ret i64 %old
}
define i64 @__devicertl_or64(ptr %at, i64 %value) alwaysinline {
  %old = atomicrmw or ptr %at, i64 %value syncscope("agent") monotonic
  ret i64 %old
}
define i64 @__devicertl_and64(ptr %at, i64 %value) alwaysinline {
  %old = atomicrmw and ptr %at, i64 %value syncscope("agent") monotonic
  ret i64 %old
}
define i64 @__devicertl_cas64(ptr %at, i64 %expected, i64 %value) alwaysinline {
  %pair = cmpxchg ptr %at, i64 %expected, i64 %value syncscope("agent") monotonic monotonic
  %old = extractvalue { i64, i1 } %pair, 0
  ret i64 %old
}

declare i32 @__devicertl_pick_axis(i32, i32, i32, i32)

; Exports whose signatures Rust cannot write: complex results as clang expects them, and varargs.
declare void @__devicertl_muldc3(double, double, double, double, ptr)
declare void @__devicertl_divdc3(double, double, double, double, ptr)
declare void @__devicertl_mulsc3(float, float, float, float, ptr)
declare void @__devicertl_divsc3(float, float, float, float, ptr)
declare i32 @__devicertl_vfprintf(ptr, ptr, ptr)
define { double, double } @__muldc3(double %a, double %b, double %c, double %d) {
  %slot = alloca { double, double }, align 8, addrspace(5)
  %place = addrspacecast ptr addrspace(5) %slot to ptr
  call void @__devicertl_muldc3(double %a, double %b, double %c, double %d, ptr %place)
  %value = load { double, double }, ptr %place, align 8
  ret { double, double } %value
}
define [2 x i32] @__mulsc3(float %a, float %b, float %c, float %d) {
  %slot = alloca [2 x i32], align 4, addrspace(5)
  %place = addrspacecast ptr addrspace(5) %slot to ptr
  call void @__devicertl_mulsc3(float %a, float %b, float %c, float %d, ptr %place)
  %value = load [2 x i32], ptr %place, align 4
  ret [2 x i32] %value
}
define { double, double } @__divdc3(double %a, double %b, double %c, double %d) {
  %slot = alloca { double, double }, align 8, addrspace(5)
  %place = addrspacecast ptr addrspace(5) %slot to ptr
  call void @__devicertl_divdc3(double %a, double %b, double %c, double %d, ptr %place)
  %value = load { double, double }, ptr %place, align 8
  ret { double, double } %value
}
define [2 x i32] @__divsc3(float %a, float %b, float %c, float %d) {
  %slot = alloca [2 x i32], align 4, addrspace(5)
  %place = addrspacecast ptr addrspace(5) %slot to ptr
  call void @__devicertl_divsc3(float %a, float %b, float %c, float %d, ptr %place)
  %value = load [2 x i32], ptr %place, align 4
  ret [2 x i32] %value
}
define i32 @vprintf(ptr %format, ptr %arguments) {
  %written = call i32 @__devicertl_vfprintf(ptr inttoptr (i64 2 to ptr), ptr %format, ptr %arguments)
  ret i32 %written
}
define i32 @printf(ptr %format, ...) {
  %slot = alloca ptr, align 8, addrspace(5)
  %place = addrspacecast ptr addrspace(5) %slot to ptr
  call void @llvm.va_start.p0(ptr %place)
  %arguments = load ptr, ptr %place, align 8
  %written = call i32 @__devicertl_vfprintf(ptr inttoptr (i64 2 to ptr), ptr %format, ptr %arguments)
  ret i32 %written
}
define i32 @fprintf(ptr %file, ptr %format, ...) {
  %slot = alloca ptr, align 8, addrspace(5)
  %place = addrspacecast ptr addrspace(5) %slot to ptr
  call void @llvm.va_start.p0(ptr %place)
  %arguments = load ptr, ptr %place, align 8
  %written = call i32 @__devicertl_vfprintf(ptr %file, ptr %format, ptr %arguments)
  ret i32 %written
}
define i32 @__printf_chk(i32 %level, ptr %format, ...) {
  %slot = alloca ptr, align 8, addrspace(5)
  %place = addrspacecast ptr addrspace(5) %slot to ptr
  call void @llvm.va_start.p0(ptr %place)
  %arguments = load ptr, ptr %place, align 8
  %written = call i32 @__devicertl_vfprintf(ptr inttoptr (i64 2 to ptr), ptr %format, ptr %arguments)
  ret i32 %written
}
define i32 @__fprintf_chk(ptr %file, i32 %level, ptr %format, ...) {
  %slot = alloca ptr, align 8, addrspace(5)
  %place = addrspacecast ptr addrspace(5) %slot to ptr
  call void @llvm.va_start.p0(ptr %place)
  %arguments = load ptr, ptr %place, align 8
  %written = call i32 @__devicertl_vfprintf(ptr %file, ptr %format, ptr %arguments)
  ret i32 %written
}
@stdout = weak hidden addrspace(1) global ptr inttoptr (i64 2 to ptr), align 8
@stderr = weak hidden addrspace(1) global ptr inttoptr (i64 3 to ptr), align 8

; Notes for the simulator. In IR it reads the comment. For machine code, a section that is not loaded
; lists each note with its registers, at the address of an instruction that does nothing.
define void @__devicertl_announce_allocation(ptr %block, i64 %size) alwaysinline {
  %address = ptrtoint ptr %block to i64
  call void asm sideeffect "1: s_nop 0\0A.pushsection .devicertl.notes,\22\22,@progbits\0A.quad 1b\0A.asciz \22allocated $0 $1\22\0A.popsection // devicertl: allocated $0 $1", "v,v"(i64 %address, i64 %size) nounwind "llvm.assume"="omp_no_openmp"
  ret void
}
define void @__devicertl_announce_release(ptr %block) alwaysinline {
  %address = ptrtoint ptr %block to i64
  call void asm sideeffect "1: s_nop 0\0A.pushsection .devicertl.notes,\22\22,@progbits\0A.quad 1b\0A.asciz \22released $0\22\0A.popsection // devicertl: released $0", "v"(i64 %address) nounwind "llvm.assume"="omp_no_openmp"
  ret void
}
define void @__devicertl_announce_fatal_error(ptr %message) alwaysinline {
  %address = ptrtoint ptr %message to i64
  call void asm sideeffect "1: s_nop 0\0A.pushsection .devicertl.notes,\22\22,@progbits\0A.quad 1b\0A.asciz \22fatal $0\22\0A.popsection // devicertl: fatal $0", "v"(i64 %address) nounwind "llvm.assume"="omp_no_openmp"
  ret void
}
; Workaround(simulated-trap): gfx1100's back end skips whatever follows a trap in its function. So where
; waves have 32 lanes, the trap has a function to itself.
define void @__devicertl_trap() alwaysinline {
  %lanes = call i32 @llvm.amdgcn.wavefrontsize()
  %may_be_simulated = icmp eq i32 %lanes, 32
  br i1 %may_be_simulated, label %apart, label %here
apart:
  call void @__devicertl_trap_apart()
  unreachable
here:
  call void @llvm.trap()
  unreachable
}
define internal void @__devicertl_trap_apart() noinline cold noreturn nounwind {
  call void @llvm.trap()
  unreachable
}
