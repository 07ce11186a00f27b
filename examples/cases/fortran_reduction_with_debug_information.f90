! A min reduction on `target teams loop` finds the least value, in a debug build too.
! flags: -g
! needs cc: flang leaves stray source locations, and gives NVPTX no lines that ptxas takes
program least_value
  implicit none
  real(8) :: field(9, 70), least
  integer :: i, j
  field = reshape([(5d0 + mod(37 * i, 101), i = 1, 630)], shape(field))
  field(4, 55) = 0.25d0
  least = 1d3
  !$omp target teams loop reduction(min: least) map(to: field) private(i)
  do j = 1, 70
    do i = 1, 9
      least = min(least, field(i, j))
    end do
  end do
  if (least /= 0.25d0) then
    print *, 'FAIL', least
    stop 1
  end if
  print '(a)', 'PASS'
end program
