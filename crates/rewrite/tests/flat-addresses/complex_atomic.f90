! build: gfx90a -O2
! remark: add, applied
! remark: add, applied
! CHECK: call void @__atomic_load(i64 8, ptr %{{[^,]*}}, ptr %
! CHECK: call i1 @__atomic_compare_exchange(i64 8, ptr %{{[^,]*}}, ptr %{{[^,]*}}, ptr %
subroutine add(total, part)
  !$omp declare target
  complex :: total, part
  !$omp atomic
  total = total + part
end
