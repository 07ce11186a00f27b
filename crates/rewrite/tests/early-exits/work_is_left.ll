; build: gfx90a
target triple = "amdgcn-amd-amdhsa"

declare void @unseen()

; Every thread has a store to make.
define amdgpu_kernel void @stores_between(ptr %p, i32 %n) {
start:
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %first = icmp eq i32 %thread, 0
  br i1 %first, label %work, label %join
work:
  store i32 1, ptr %p
  br label %join
join:
  store i32 3, ptr %p
  %again = icmp eq i32 %thread, 0
  br i1 %again, label %publish, label %end
publish:
  store i32 2, ptr %p
  br label %end
end:
  ret void
}

; The same, at the very end.
define amdgpu_kernel void @stores_last(ptr %p, i32 %n) {
start:
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %first = icmp eq i32 %thread, 0
  br i1 %first, label %work, label %join
work:
  store i32 1, ptr %p
  br label %join
join:
  %again = icmp eq i32 %thread, 0
  br i1 %again, label %publish, label %end
publish:
  store i32 2, ptr %p
  br label %end
end:
  store i32 3, ptr %p
  ret void
}

; Another thread is meant.
define amdgpu_kernel void @other_bound(ptr %p, i32 %n) {
start:
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %first = icmp eq i32 %thread, 0
  br i1 %first, label %work, label %join
work:
  store i32 1, ptr %p
  br label %join
join:
  %again = icmp eq i32 %thread, 1
  br i1 %again, label %publish, label %end
publish:
  store i32 2, ptr %p
  br label %end
end:
  ret void
}

; All the others are meant.
define amdgpu_kernel void @other_predicate(ptr %p, i32 %n) {
start:
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %first = icmp eq i32 %thread, 0
  br i1 %first, label %work, label %join
work:
  store i32 1, ptr %p
  br label %join
join:
  %again = icmp ne i32 %thread, 0
  br i1 %again, label %publish, label %end
publish:
  store i32 2, ptr %p
  br label %end
end:
  ret void
}

; The first team is meant.
define amdgpu_kernel void @other_number(ptr %p, i32 %n) {
start:
  %team = call i32 @llvm.amdgcn.workgroup.id.x()
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %first = icmp eq i32 %thread, 0
  br i1 %first, label %work, label %join
work:
  store i32 1, ptr %p
  br label %join
join:
  %again = icmp eq i32 %team, 0
  br i1 %again, label %publish, label %end
publish:
  store i32 2, ptr %p
  br label %end
end:
  ret void
}

; The phi holds the test only for those who did the work.
define amdgpu_kernel void @other_edge(ptr %p, i32 %n) {
start:
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %first = icmp eq i32 %thread, 0
  br i1 %first, label %work, label %join
work:
  store i32 1, ptr %p
  br label %join
join:
  %again = phi i1 [ %first, %work ], [ true, %start ]
  br i1 %again, label %publish, label %end
publish:
  store i32 2, ptr %p
  br label %end
end:
  ret void
}

; Lanes may have to meet at `join` first.
define amdgpu_kernel void @barrier_to_come(ptr %p, i32 %n) {
start:
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %first = icmp eq i32 %thread, 0
  br i1 %first, label %work, label %join
work:
  store i32 1, ptr %p
  br label %join
join:
  %again = icmp eq i32 %thread, 0
  br i1 %again, label %publish, label %end
publish:
  call void @llvm.amdgcn.s.barrier()
  br label %end
end:
  ret void
}

; So they may here.
define amdgpu_kernel void @call_to_come(ptr %p, i32 %n) {
start:
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %first = icmp eq i32 %thread, 0
  br i1 %first, label %work, label %join
work:
  store i32 1, ptr %p
  br label %join
join:
  %again = icmp eq i32 %thread, 0
  br i1 %again, label %publish, label %end
publish:
  call void @unseen()
  br label %end
end:
  ret void
}

; Its caller goes on.
define void @no_kernel(ptr %p, i32 %n) {
start:
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %first = icmp eq i32 %thread, 0
  br i1 %first, label %work, label %join
work:
  store i32 1, ptr %p
  br label %join
join:
  %again = icmp eq i32 %thread, 0
  br i1 %again, label %publish, label %end
publish:
  store i32 2, ptr %p
  br label %end
end:
  ret void
}

; The same comparison is made of the next round's counter.
define amdgpu_kernel void @next_round(ptr %p, i32 %n) {
start:
  br label %head
head:
  %counter = phi i32 [ 0, %start ], [ %next, %body ]
  %early = icmp ult i32 %counter, %n
  br i1 %early, label %end, label %body
body:
  %next = add i32 %counter, 1
  store i32 %next, ptr %p
  %late = icmp ult i32 %counter, %n
  br i1 %late, label %head, label %work
work:
  store i32 1, ptr %p
  br label %end
end:
  ret void
}

; Two ways would still meet at `join`.
define amdgpu_kernel void @third_way(ptr %p, i1 %is_empty) {
start:
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %first = icmp eq i32 %thread, 0
  br i1 %is_empty, label %join, label %test
test:
  br i1 %first, label %work, label %join
work:
  store i32 1, ptr %p
  br label %join
join:
  br i1 %first, label %publish, label %end
publish:
  store i32 2, ptr %p
  br label %end
end:
  ret void
}

; `both` is reached whatever the outcome.
define amdgpu_kernel void @one_target(ptr %p, i1 %works) {
start:
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %first = icmp eq i32 %thread, 0
  br i1 %works, label %work, label %test
test:
  br i1 %first, label %both, label %both
both:
  br label %join
work:
  store i32 1, ptr %p
  br label %join
join:
  br i1 %first, label %publish, label %end
publish:
  store i32 2, ptr %p
  br label %end
end:
  ret void
}
