! build: gfx90a -O2
! build: sm_90 -O0
! after: fortran-loops
! remark: rows, applied
! CHECK: _kernel_environment = {{.*}} { i8 1, i8 1, i8 1,
! CHECK: call void @__kmpc_parallel_60({{.*}}, ptr @{{[^,]*}}omp_par{{[^,]*}}, ptr @{{[^,]*}}wrapper
subroutine rows(x, n, visits)
  integer :: n, i, j, x(n, n), visits
  !$omp target teams distribute map(visits)
  do j = 1, n
    !$omp atomic
    visits = visits + 1
    !$omp parallel do
    do i = 1, n
      x(i, j) = i
    end do
  end do
end
