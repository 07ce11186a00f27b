! flang passes the variable of `reduce` by value, so its result would never reach the host.
! flags: -fdo-concurrent-to-openmp=device
! needs cc: only that can notice
! refused: fortran_do_concurrent_reduce.f90:9: flang 22 loses the result of `do concurrent` with `reduce`
program fortran_do_concurrent_reduce
  implicit none
  integer :: total, i
  total = 5
  do concurrent (i = 1:200) reduce(+: total)
    total = total + i
  end do
  if (total /= 20105) error stop 'FAIL'
  print '(a)', 'PASS'
end program
