; The NVPTX half of devicertl/src/arch, which documents each function.

; Clang defines these flags in the user's code; the weak values serve code that does not.
@__omp_rtl_debug_kind = weak hidden constant i32 0, align 4
@__omp_rtl_assume_no_thread_state = weak hidden constant i32 0, align 4
@__omp_rtl_assume_no_nested_parallelism = weak hidden constant i32 0, align 4
@__omp_rtl_assume_threads_oversubscription = weak hidden constant i32 0, align 4
@__omp_rtl_assume_teams_oversubscription = weak hidden constant i32 0, align 4

; Libomptarget fills this in when it loads the image.
@__llvm_rpc_client = weak protected global { i32, ptr, ptr, ptr, ptr, [128 x i32] } zeroinitializer, align 8

define ptr @__devicertl_rpc_client() alwaysinline {
  ret ptr @__llvm_rpc_client
}
define i32 @__devicertl_assume_no_nesting() alwaysinline {
  %flag = load i32, ptr @__omp_rtl_assume_no_nested_parallelism
  ret i32 %flag
}

; Geometry.
define i32 @__devicertl_thread_id(i32 %axis) alwaysinline {
  %x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %y = call i32 @llvm.nvvm.read.ptx.sreg.tid.y()
  %z = call i32 @llvm.nvvm.read.ptx.sreg.tid.z()
  %picked = call i32 @__devicertl_pick_axis(i32 %axis, i32 %x, i32 %y, i32 %z)
  ret i32 %picked
}
define i32 @__devicertl_block_id(i32 %axis) alwaysinline {
  %x = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %y = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.y()
  %z = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.z()
  %picked = call i32 @__devicertl_pick_axis(i32 %axis, i32 %x, i32 %y, i32 %z)
  ret i32 %picked
}
define i32 @__devicertl_grid_size(i32 %axis) alwaysinline {
  %x = call i32 @llvm.nvvm.read.ptx.sreg.nctaid.x()
  %y = call i32 @llvm.nvvm.read.ptx.sreg.nctaid.y()
  %z = call i32 @llvm.nvvm.read.ptx.sreg.nctaid.z()
  %picked = call i32 @__devicertl_pick_axis(i32 %axis, i32 %x, i32 %y, i32 %z)
  ret i32 %picked
}
define i32 @__devicertl_block_size(i32 %axis) alwaysinline {
  %x = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  %y = call i32 @llvm.nvvm.read.ptx.sreg.ntid.y()
  %z = call i32 @llvm.nvvm.read.ptx.sreg.ntid.z()
  %picked = call i32 @__devicertl_pick_axis(i32 %axis, i32 %x, i32 %y, i32 %z)
  ret i32 %picked
}
define i32 @__devicertl_launch_id() alwaysinline {
  %id = call i32 @llvm.nvvm.read.ptx.sreg.gridid()
  ret i32 %id
}

; Warps.
define i32 @__devicertl_warp_size() alwaysinline {
  ret i32 32
}
define i32 @__devicertl_lane_id() alwaysinline {
  %lane = call i32 @llvm.nvvm.read.ptx.sreg.laneid()
  ret i32 %lane
}
; Lanes are scheduled independently from sm_70 on.
@architecture_query = private unnamed_addr constant [12 x i8] c"__CUDA_ARCH\00"
define i32 @__devicertl_lanes_in_lockstep() alwaysinline {
  %architecture = call i32 @llvm.nvvm.reflect(ptr @architecture_query)
  %old = icmp ult i32 %architecture, 700
  %wide = zext i1 %old to i32
  ret i32 %wide
}
define i64 @__devicertl_active_lanes() alwaysinline {
  %lanes = call i32 @llvm.nvvm.activemask()
  %wide = zext i32 %lanes to i64
  ret i64 %wide
}
define i64 @__devicertl_ballot(i64 %lanes, i32 %vote) alwaysinline {
  %mask = trunc i64 %lanes to i32
  %yes = icmp ne i32 %vote, 0
  %votes = call i32 @llvm.nvvm.vote.ballot.sync(i32 %mask, i1 %yes)
  %wide = zext i32 %votes to i64
  ret i64 %wide
}
define i32 @__devicertl_read_first_lane(i64 %lanes, i32 %value) alwaysinline {
  %mask = trunc i64 %lanes to i32
  %lane = call i32 @llvm.cttz.i32(i32 %mask, i1 true)
  %first = call i32 @__devicertl_read_lane(i64 %lanes, i32 %value, i32 %lane)
  ret i32 %first
}
define i32 @__devicertl_read_lane(i64 %lanes, i32 %value, i32 %lane) alwaysinline {
  %mask = trunc i64 %lanes to i32
  %read = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 %mask, i32 %value, i32 %lane, i32 31)
  ret i32 %read
}
define i32 @__devicertl_read_lane_above(i64 %lanes, i32 %value, i32 %distance) alwaysinline {
  %mask = trunc i64 %lanes to i32
  %read = call i32 @llvm.nvvm.shfl.sync.down.i32(i32 %mask, i32 %value, i32 %distance, i32 31)
  ret i32 %read
}
define i64 @__devicertl_read_lane_above64(i64 %lanes, i64 %value, i32 %distance) alwaysinline {
  %pair = bitcast i64 %value to double
  %low = call i32 @llvm.nvvm.d2i.lo(double %pair)
  %high = call i32 @llvm.nvvm.d2i.hi(double %pair)
  %their_low = call i32 @__devicertl_read_lane_above(i64 %lanes, i32 %low, i32 %distance)
  %their_high = call i32 @__devicertl_read_lane_above(i64 %lanes, i32 %high, i32 %distance)
  %their_pair = call double @llvm.nvvm.lohi.i2d(i32 %their_low, i32 %their_high)
  %read = bitcast double %their_pair to i64
  ret i64 %read
}
; Every distance costs the same.
define i32 @__devicertl_tree_step32(i64 %lanes, i32 %value, i32 %distance) alwaysinline {
  %read = call i32 @__devicertl_read_lane_above(i64 %lanes, i32 %value, i32 %distance)
  ret i32 %read
}
define i64 @__devicertl_tree_step64(i64 %lanes, i64 %value, i32 %distance) alwaysinline {
  %read = call i64 @__devicertl_read_lane_above64(i64 %lanes, i64 %value, i32 %distance)
  ret i64 %read
}
define void @__devicertl_sync_lanes(i64 %lanes) alwaysinline {
  %mask = trunc i64 %lanes to i32
  call void @llvm.nvvm.bar.warp.sync(i32 %mask)
  ret void
}

; Barriers. The highest number that a kernel uses limits how many of its blocks run at once, so all that
; wait for the whole block share number 0. Only a part of the block may meanwhile wait at another.
; OpenMPOpt deletes a redundant aligned barrier together with the assumptions before it. Hidden in
; this function, both last until its second run, when everything is inlined. It drops `noinline`
; after its first run because the name starts with `__kmpc`.
define void @__kmpc_aligned_barrier() convergent noinline nounwind {
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0) "llvm.assume"="ompx_aligned_barrier"
  ret void
}
; Workaround(divergent-guard): after a cross-team reduction only one thread is left to meet this,
; which `bar.sync` may not assume.
define void @__kmpc_guard_barrier() convergent noinline nounwind {
  call void @llvm.nvvm.barrier.cta.sync.all(i32 0) "llvm.assume"="ompx_aligned_barrier"
  ret void
}
define void @__devicertl_finish_stores() alwaysinline {
  ret void
}
; The barrier itself orders all memory in the block, but the program's next fence may reach further.
define void @__devicertl_see_global_stores() alwaysinline {
  call void @__devicertl_keep_fences()
  ret void
}
define void @__devicertl_block_barrier() alwaysinline {
  call void @llvm.nvvm.barrier.cta.sync.all(i32 0)
  ret void
}
; The hardware counts whole warps.
define i32 @__devicertl_try_warps_barrier(i32 %threads) alwaysinline {
  %stray = and i32 %threads, 31
  %whole = icmp eq i32 %stray, 0
  br i1 %whole, label %wait, label %refuse
wait:
  call void @llvm.nvvm.barrier.cta.sync.count(i32 1, i32 %threads)
  ret i32 1
refuse:
  ret i32 0
}
; nanosleep needs sm_70, and the scheduler moves on from a polling thread without it.
define void @__devicertl_pause() alwaysinline {
  ret void
}

; Address spaces.
define i32 @__devicertl_is_private(ptr %address) alwaysinline {
  %is = call i1 @llvm.nvvm.isspacep.local(ptr %address)
  %wide = zext i1 %is to i32
  ret i32 %wide
}

; Fences. Every atomic below is relaxed, so ordering comes from these alone.
declare void @__devicertl_keep_fences()
define void @__devicertl_acquire_team() alwaysinline {
  fence syncscope("block") acquire
  ret void
}
define void @__devicertl_release_team() alwaysinline {
  fence syncscope("block") release
  ret void
}
define void @__devicertl_acquire_device() alwaysinline {
  fence syncscope("device") acquire
  ret void
}
define void @__devicertl_release_device() alwaysinline {
  call void @__devicertl_keep_fences()
  fence syncscope("device") release
  ret void
}
define void @__devicertl_acquire_system() alwaysinline {
  fence acquire
  ret void
}
define void @__devicertl_release_system() alwaysinline {
  call void @__devicertl_keep_fences()
  fence release
  ret void
}
define void @__devicertl_flush() alwaysinline {
  call void @__devicertl_keep_fences()
  fence syncscope("device") seq_cst
  ret void
}

; Relaxed atomics among the threads of one device.
define i32 @__devicertl_peek32(ptr %at) alwaysinline {
  %value = load atomic i32, ptr %at syncscope("device") unordered, align 4
  ret i32 %value
}
define i8 @__devicertl_load8(ptr %at) alwaysinline {
  %value = load atomic i8, ptr %at syncscope("device") monotonic, align 1
  ret i8 %value
}
define void @__devicertl_store8(ptr %at, i8 %value) alwaysinline {
  store atomic i8 %value, ptr %at syncscope("device") monotonic, align 1
  ret void
}
define i32 @__devicertl_load32(ptr %at) alwaysinline {
  %value = load atomic i32, ptr %at syncscope("device") monotonic, align 4
  ret i32 %value
}
define void @__devicertl_store32(ptr %at, i32 %value) alwaysinline {
  store atomic i32 %value, ptr %at syncscope("device") monotonic, align 4
  ret void
}
define i32 @__devicertl_add32(ptr %at, i32 %value) alwaysinline {
  %old = atomicrmw add ptr %at, i32 %value syncscope("device") monotonic
  ret i32 %old
}
define void @__devicertl_hardware_add_float(ptr %at, float %value) alwaysinline {
  %old = atomicrmw fadd ptr %at, float %value syncscope("device") monotonic
  ret void
}
define i32 @__devicertl_or32(ptr %at, i32 %value) alwaysinline {
  %old = atomicrmw or ptr %at, i32 %value syncscope("device") monotonic
  ret i32 %old
}
define i32 @__devicertl_and32(ptr %at, i32 %value) alwaysinline {
  %old = atomicrmw and ptr %at, i32 %value syncscope("device") monotonic
  ret i32 %old
}
define i32 @__devicertl_cas32(ptr %at, i32 %expected, i32 %value) alwaysinline {
  %pair = cmpxchg ptr %at, i32 %expected, i32 %value syncscope("device") monotonic monotonic
  %old = extractvalue { i32, i1 } %pair, 0
  ret i32 %old
}
define i64 @__devicertl_load64(ptr %at) alwaysinline {
  %value = load atomic i64, ptr %at syncscope("device") monotonic, align 8
  ret i64 %value
}
define void @__devicertl_store64(ptr %at, i64 %value) alwaysinline {
  store atomic i64 %value, ptr %at syncscope("device") monotonic, align 8
  ret void
}
define i64 @__devicertl_add64(ptr %at, i64 %value) alwaysinline {
  %old = atomicrmw add ptr %at, i64 %value syncscope("device") monotonic
  ret i64 %old
}
define i64 @__devicertl_or64(ptr %at, i64 %value) alwaysinline {
  %old = atomicrmw or ptr %at, i64 %value syncscope("device") monotonic
  ret i64 %old
}
define i64 @__devicertl_and64(ptr %at, i64 %value) alwaysinline {
  %old = atomicrmw and ptr %at, i64 %value syncscope("device") monotonic
  ret i64 %old
}
define i64 @__devicertl_cas64(ptr %at, i64 %expected, i64 %value) alwaysinline {
  %pair = cmpxchg ptr %at, i64 %expected, i64 %value syncscope("device") monotonic monotonic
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
  %place = alloca { double, double }, align 8
  call void @__devicertl_muldc3(double %a, double %b, double %c, double %d, ptr %place)
  %value = load { double, double }, ptr %place, align 8
  ret { double, double } %value
}
define { float, float } @__mulsc3(float %a, float %b, float %c, float %d) {
  %place = alloca { float, float }, align 4
  call void @__devicertl_mulsc3(float %a, float %b, float %c, float %d, ptr %place)
  %value = load { float, float }, ptr %place, align 4
  ret { float, float } %value
}
define { double, double } @__divdc3(double %a, double %b, double %c, double %d) {
  %place = alloca { double, double }, align 8
  call void @__devicertl_divdc3(double %a, double %b, double %c, double %d, ptr %place)
  %value = load { double, double }, ptr %place, align 8
  ret { double, double } %value
}
define { float, float } @__divsc3(float %a, float %b, float %c, float %d) {
  %place = alloca { float, float }, align 4
  call void @__devicertl_divsc3(float %a, float %b, float %c, float %d, ptr %place)
  %value = load { float, float }, ptr %place, align 4
  ret { float, float } %value
}
define i32 @printf(ptr %format, ...) {
  %place = alloca ptr, align 8
  call void @llvm.va_start.p0(ptr %place)
  %arguments = load ptr, ptr %place, align 8
  %written = call i32 @__devicertl_vfprintf(ptr inttoptr (i64 2 to ptr), ptr %format, ptr %arguments)
  ret i32 %written
}
define i32 @fprintf(ptr %file, ptr %format, ...) {
  %place = alloca ptr, align 8
  call void @llvm.va_start.p0(ptr %place)
  %arguments = load ptr, ptr %place, align 8
  %written = call i32 @__devicertl_vfprintf(ptr %file, ptr %format, ptr %arguments)
  ret i32 %written
}
define i32 @__printf_chk(i32 %level, ptr %format, ...) {
  %place = alloca ptr, align 8
  call void @llvm.va_start.p0(ptr %place)
  %arguments = load ptr, ptr %place, align 8
  %written = call i32 @__devicertl_vfprintf(ptr inttoptr (i64 2 to ptr), ptr %format, ptr %arguments)
  ret i32 %written
}
define i32 @__fprintf_chk(ptr %file, i32 %level, ptr %format, ...) {
  %place = alloca ptr, align 8
  call void @llvm.va_start.p0(ptr %place)
  %arguments = load ptr, ptr %place, align 8
  %written = call i32 @__devicertl_vfprintf(ptr %file, ptr %format, ptr %arguments)
  ret i32 %written
}
@stdout = weak hidden global ptr inttoptr (i64 2 to ptr), align 8
@stderr = weak hidden global ptr inttoptr (i64 3 to ptr), align 8

; Comments in the assembly, which cost no instruction. The simulator reads them.
define void @__devicertl_announce_allocation(ptr %block, i64 %size) alwaysinline {
  %address = ptrtoint ptr %block to i64
  call void asm sideeffect "// devicertl: allocated $0 $1", "l,l"(i64 %address, i64 %size) nounwind "llvm.assume"="omp_no_openmp"
  ret void
}
define void @__devicertl_announce_release(ptr %block) alwaysinline {
  %address = ptrtoint ptr %block to i64
  call void asm sideeffect "// devicertl: released $0", "l"(i64 %address) nounwind "llvm.assume"="omp_no_openmp"
  ret void
}
define void @__devicertl_announce_fatal_error(ptr %message) alwaysinline {
  %address = ptrtoint ptr %message to i64
  call void asm sideeffect "// devicertl: fatal $0", "l"(i64 %address) nounwind "llvm.assume"="omp_no_openmp"
  ret void
}
define void @__devicertl_trap() alwaysinline {
  call void @llvm.trap()
  unreachable
}
