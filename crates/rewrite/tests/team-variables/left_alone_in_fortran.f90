! The region only reads its bounds.
! build: gfx90a -O2
! build: sm_90 -O0 -g
! after: stray-locations flat-addresses fortran-loops fortran-kernels
subroutine fill(x, n)
  integer :: n, i, x(n)
  !$omp target teams distribute parallel do
  do i = 1, n
    x(i) = x(i) + n
  end do
end
