; flang 22 passes no chunk size, and the runtime honours one.
; build: sm_90
; remark: region, the loop has a chunk size
target triple = "nvptx64-nvidia-cuda"

declare void @__kmpc_for_static_loop_4u(ptr, ptr, ptr, i32, i32, i32, i8)

define internal void @body(i32 %index, ptr %captures) {
  ret void
}

define void @region(ptr %captures, i32 %trips, i32 %threads) {
  call void @__kmpc_for_static_loop_4u(ptr null, ptr @body, ptr %captures, i32 %trips, i32 %threads, i32 4, i8 0)
  ret void
}
