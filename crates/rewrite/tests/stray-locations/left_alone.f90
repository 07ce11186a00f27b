! Every call has its location, or nothing has one.
! build: gfx90a -O0 -g
! build: sm_90 -O2
subroutine fill(x, n)
  !$omp declare target
  integer :: n
  real :: x(n)
  call clear(x(n))
end
