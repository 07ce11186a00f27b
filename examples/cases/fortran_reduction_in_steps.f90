! A `teams` reduction counts every run of a `distribute` loop that is inside another loop.
! needs cc: flang reduces across the teams after each run, through one buffer
program fortran_reduction_in_steps
  implicit none
  integer :: step, i, total, largest, counts(3), cells(50)
  real(8) :: power

  total = 3
  largest = 0
  !$omp target teams num_teams(5) reduction(+: total) reduction(max: largest) private(step)
  do step = 1, 7
    !$omp distribute
    do i = 1, 50
      total = total + step * i
      largest = max(largest, step * i)
    end do
  end do
  !$omp end target teams

  power = 1
  !$omp target teams num_teams(4) reduction(*: power) private(step)
  do step = 1, 3
    !$omp distribute parallel do reduction(*: power)
    do i = 1, 10
      power = power * 2
    end do
  end do
  !$omp end target teams

  counts = 1
  !$omp target teams num_teams(3) reduction(+: counts) map(cells) private(step)
  !$omp distribute
  do i = 1, 50
    cells(i) = i
  end do
  do step = 1, 4
    !$omp distribute
    do i = 1, 30
      counts(1 + mod(i, 3)) = counts(1 + mod(i, 3)) + step
    end do
  end do
  !$omp end target teams

  if (total /= 3 + 28 * 1275 .or. largest /= 350 .or. power /= 2d0**30 .or. any(counts /= 101)) then
    print *, 'FAIL', total, largest, power, counts
    stop 1
  end if
  print '(a)', 'PASS'
end program
