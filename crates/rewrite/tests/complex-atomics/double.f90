! build: gfx90a -O2
! build: sm_90 -O0
! remark: add, applied
! remark: add, applied
! CHECK: call void @__atomic_load(i64 16,
! CHECK: call i1 @__atomic_compare_exchange(i64 16,
subroutine add(total, part)
  !$omp declare target
  complex(8) :: total, part
  !$omp do simd
  do i = 1, 9
    !$omp atomic
    total = total + part
  end do
end
