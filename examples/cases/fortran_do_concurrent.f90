! `do concurrent` runs on the device, with a local of each iteration.
! flags: -fdo-concurrent-to-openmp=device
program fortran_do_concurrent
  implicit none
  integer :: squares(200), i, j, total
  do concurrent (i = 1:200) local(total, j)
    total = 0
    do j = 1, i
      total = total + 2 * j - 1
    end do
    squares(i) = total
  end do
  if (any(squares /= [(i * i, i = 1, 200)])) error stop 'FAIL'
  print '(a)', 'PASS'
end program
