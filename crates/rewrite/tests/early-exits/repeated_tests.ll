; build: gfx90a
target triple = "amdgcn-amd-amdhsa"

; The comparison is made again, and a value comes along in a phi.
; remark: compares_again, applied
; CHECK-LABEL: @compares_again
; CHECK: br i1 %first, label %work, label %end
; CHECK: phi i32 [ %loaded, %work ]{{$}}
define amdgpu_kernel void @compares_again(ptr %p) {
start:
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %first = icmp eq i32 %thread, 0
  br i1 %first, label %work, label %join
work:
  %loaded = load i32, ptr %p
  br label %join
join:
  %sum = phi i32 [ %loaded, %work ], [ 0, %start ]
  %again = icmp eq i32 %thread, 0
  br i1 %again, label %publish, label %end
publish:
  %old = atomicrmw add ptr %p, i32 %sum monotonic
  br label %end
end:
  ret void
}

; The true side leaves, by way of a block of its own, to an end that has a phi.
; remark: true_side, applied
; CHECK-LABEL: @true_side
; CHECK: edge:
; CHECK-NEXT: br label %[[EXIT:.*]]{{$}}
; CHECK: {{^}}[[EXIT]]:
; CHECK-NEXT: ret void
define amdgpu_kernel void @true_side(ptr %p, i32 %n) {
start:
  %idle = icmp sgt i32 %n, 7
  br i1 %idle, label %edge, label %work
edge:
  br label %join
work:
  store i32 1, ptr %p
  br label %join
join:
  %test = phi i1 [ %idle, %edge ], [ false, %work ]
  br i1 %test, label %end, label %publish
publish:
  store volatile i32 2, ptr %p
  br label %end
end:
  %unused = phi i32 [ 0, %join ], [ 1, %publish ]
  ret void
}
