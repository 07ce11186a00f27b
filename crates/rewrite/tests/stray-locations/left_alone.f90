! Functions with debug information of their own keep their locations.
! build: gfx90a -O0 -g
! build: sm_90 -O2
subroutine fill(x, n)
  integer :: n, i
  real :: x(n)
  !$omp target teams distribute parallel do
  do i = 1, n
    x(i) = i
  end do
end
