! build: gfx90a -O2
! build: sm_90 -O2
! after: fortran-loops fortran-kernels direct-regions
! remark: fill, applied
! CHECK: [[BACK:%[0-9]+]] = sub i64 0,
! CHECK-NEXT: [[ORIGIN:%[0-9]+]] = getelementptr double, ptr %{{.*}}, i64 [[BACK]]
! CHECK-NEXT: [[AT:%[0-9]+]] = getelementptr double, ptr [[ORIGIN]],
! CHECK: store double {{.*}}, ptr [[AT]]
subroutine fill(a, n)
  real(8), allocatable :: a(:)
  integer :: n, i
  !$omp target teams distribute parallel do
  do i = 1, n
    a(i) = 1
  end do
end subroutine
