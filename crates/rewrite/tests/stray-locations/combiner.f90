! build: gfx90a -O0 -g
! build: sm_90 -O2 -g
! remark: _omp_reduction_inter_warp_copy_func, applied
! remark: _omp_reduction_shuffle_and_reduce_func, applied
! remark: least, applied
! remark: least, applied
! remark: least, applied
! remark: least, applied
! CHECK: call i32 @__kmpc_target_init({{.*}}), !dbg
! CHECK-LABEL: define {{.*}} @_omp_reduction_shuffle_and_reduce_func(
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
