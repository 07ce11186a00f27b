! The kernel only computes its region's arguments.
! build: gfx90a -O2
! build: sm_90 -O0
! after: fortran-loops
subroutine add(x, n, total)
  integer :: n, i, x(n), total
  !$omp target teams distribute parallel do reduction(+: total)
  do i = 1, n
    total = total + x(i)
  end do
end
