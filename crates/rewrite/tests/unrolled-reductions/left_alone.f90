! flang's helpers go through an array's descriptor.
! build: gfx90a -O2
! after: array-reductions flat-addresses fortran-loops fortran-kernels
! remark: counts, a variable has no fixed size, has a descriptor, or other threads may reach it
subroutine counts(bins)
  integer :: bins(4), i
  !$omp target parallel do reduction(+: bins)
  do i = 1, 100
    bins(mod(i, 4) + 1) = bins(mod(i, 4) + 1) + 1
  end do
end subroutine
