! `do concurrent` runs on the device, with locality specifiers.
! flags: -fdo-concurrent-to-openmp=device -Wno-experimental-option
program fortran_do_concurrent
  implicit none
  integer :: squares(200), total, i, twice
  total = 5
  do concurrent (i = 1:200) local(twice)
    twice = 2 * i
    squares(i) = twice * i / 2
  end do
  do concurrent (i = 1:200) reduce(+: total)
    total = total + squares(i)
  end do
  if (total /= 5 + 2686700) then
    print *, total
    error stop 'FAIL'
  end if
  print '(a)', 'PASS'
end program
