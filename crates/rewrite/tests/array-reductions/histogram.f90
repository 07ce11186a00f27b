! build: gfx90a -O2
! build: sm_90 -O0
! remark: histogram, applied
! remark: histogram, applied
! The buffer between teams has room for the ten elements.
! CHECK: _kernel_environment = {{.*}} i32 40, i32 1024 }
! CHECK-LABEL: define {{.*}} @_omp_reduction_shuffle_and_reduce_func(
! CHECK: store { ptr, i64, i32, i8, i8, i8, i8, [1 x [3 x i64]] }
! CHECK: call void @llvm.memcpy{{.*}} i64 40,
subroutine histogram(x, n, bins)
  integer :: n, i, x(n), bins(10)
  !$omp target teams distribute parallel do reduction(+: bins)
  do i = 1, n
    bins(x(i)) = bins(x(i)) + 1
  end do
end
