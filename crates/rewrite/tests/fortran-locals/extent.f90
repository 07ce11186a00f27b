! The extent reaches the region through the body of the `distribute` loop.
! build: gfx90a -O2
! after: flat-addresses fortran-loops fortran-kernels
! remark: fill, applied
! CHECK: @__kmpc_alloc_shared
subroutine fill(a, rows)
  integer :: rows, a(rows, 6), i, j
  !$omp target teams distribute
  do i = 1, 6
    !$omp parallel do
    do j = 1, rows
      a(j, i) = i
    end do
  end do
end subroutine
