! build: gfx90a -O2
! after: fortran-loops fortran-kernels
! remark: fill, applied
! CHECK: _kernel_environment = {{.*}} { i8 0, i8 1, i8 2,
! CHECK-NOT: call i32 @omp_get_team_num
! CHECK: call i32 @ompx_thread_id(i32 0)
subroutine fill(a, n)
  integer :: n, a(n), i
  !$omp target teams distribute
  do i = 1, n
    a(i) = i
  end do
end subroutine

! remark: total, applied
! CHECK: call void @__devicertl_reduce_block(
! CHECK-NOT: call void @__kmpc_barrier
! CHECK: {{^}}}
integer function total(a, n)
  integer :: n, a(n), i
  total = 0
  !$omp target teams distribute reduction(+: total)
  do i = 1, n
    total = total + a(i)
  end do
end function
