! Every thread of the first kernel has its own variables, and the second has no region.
! build: gfx90a -O2
! build: sm_90 -O0
! after: fortran-loops fortran-kernels
subroutine rows(sums, n)
  integer :: n, j, sums(n), row(50)
  !$omp target teams distribute parallel do private(row)
  do j = 1, n
    row = j
    sums(j) = row(n)
  end do
  !$omp target teams distribute private(row)
  do j = 1, n
    row = j
    sums(j) = row(n)
  end do
end
