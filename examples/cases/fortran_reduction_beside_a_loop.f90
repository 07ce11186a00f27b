! A teams reduction is right when only one of the region's loops uses its variables.
! needs cc: flang reduces across the teams after every loop
program fortran_reduction_beside_a_loop
  implicit none
  integer :: i, total, before(100), after(100)
  real(8) :: most
  total = 3
  most = 0
  !$omp target teams num_teams(5) reduction(+: total) reduction(max: most) map(before, after)
  !$omp distribute parallel do
  do i = 1, 100
    before(i) = i
  end do
  !$omp distribute parallel do reduction(+: total) reduction(max: most)
  do i = 1, 1000
    total = total + i
    most = max(most, real(mod(7 * i, 500), 8))
  end do
  !$omp distribute
  do i = 1, 100
    after(i) = 2 * i
  end do
  !$omp end target teams
  if (total /= 500503 .or. most /= 499 .or. any(after /= 2 * before)) error stop 'FAIL'
  print '(a)', 'PASS'
end program
