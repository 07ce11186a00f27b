! build: gfx90a -O2
! build: sm_90 -O0
! after: fortran-loops fortran-kernels
! remark: rows, applied
! CHECK-NOT: alloca [50 x i32]
! CHECK: call {{.*}} @__kmpc_alloc_shared(i64 200)
! CHECK: call void @__kmpc_parallel_60(
! CHECK: call void @__kmpc_free_shared({{.*}}, i64 200)
subroutine rows(sums, n)
  integer :: n, i, j, sums(n), row(50)
  !$omp target teams distribute private(row)
  do j = 1, n
    !$omp parallel do
    do i = 1, 50
      row(i) = i * j
    end do
    sums(j) = row(1) + row(50)
  end do
end
