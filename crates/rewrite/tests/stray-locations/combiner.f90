! build: gfx90a -O0 -g
! build: sm_90 -O2 -g
! remark: .omp.reduction.func, applied
! remark: .omp.reduction.func.1, applied
! CHECK-LABEL: define {{.*}} @.omp.reduction.func(
! CHECK-NOT: !dbg
! CHECK: ret void
subroutine least(x, n, low)
  integer :: n, i
  real :: x(n), low
  !$omp target teams distribute parallel do reduction(min: low)
  do i = 1, n
    low = min(low, x(i))
  end do
end
