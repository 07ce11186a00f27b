; The barrier that starts the region is all that orders the kernel's store before the region's load.
; build: sm_90
; remark: kernel, the code around the loop may write memory that other threads read

%configuration = type { i8, i8, i8, i32, i32, i32, i32, i32, i32 }
@environment = constant { %configuration, ptr, ptr } {
  %configuration { i8 0, i8 0, i8 2, i32 1, i32 128, i32 0, i32 0, i32 0, i32 0 }, ptr null, ptr null }
@flag = global i32 0

declare i32 @__kmpc_target_init(ptr, ptr)
declare void @__kmpc_parallel_60(ptr, i32, i32, i32, i32, ptr, ptr, ptr, i64, i32)

define ptx_kernel void @kernel() {
  call i32 @__kmpc_target_init(ptr @environment, ptr null)
  store i32 1, ptr @flag
  call void @__kmpc_parallel_60(ptr null, i32 0, i32 1, i32 -1, i32 -1, ptr @region, ptr null, ptr null, i64 0, i32 0)
  ret void
}

define internal void @region(ptr, ptr) "devicertl-runs-once" {
  load volatile i32, ptr @flag
  ret void
}
