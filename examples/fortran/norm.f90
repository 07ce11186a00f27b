! The squared norm of (1, 2, ..., n), which is n (n + 1) (2 n + 1) / 6.
program norm
  implicit none
  integer, parameter :: n = 1000
  double precision :: x(n), total
  integer :: i

  x = [(i, i = 1, n)]
  total = 0
  !$omp target teams distribute parallel do map(to: x) reduction(+: total)
  do i = 1, n
    total = total + x(i)**2
  end do

  if (total /= n * (n + 1d0) * (2 * n + 1) / 6) error stop 'FAIL'
  print '(a)', 'PASS'
end program norm
