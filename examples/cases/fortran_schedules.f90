! Fortran loops run each iteration once under any schedule, wait at their end, and reduce.
program fortran_schedules
  implicit none
  integer, parameter :: n = 157, sizes(4) = [1, 5, 33, 70]
  integer :: hits(n), mirrored(n), grid(13, 11), i, j, k, threads, total, largest
  logical :: passed = .true.

  do k = 1, size(sizes)
    threads = sizes(k)
    hits = 0
    !$omp target parallel num_threads(threads) map(hits, mirrored)
    !$omp do schedule(static, 3)
    do i = 1, n
      hits(i) = hits(i) + 1
    end do
    !$omp do schedule(dynamic, 2)
    do i = n, 1, -1
      hits(i) = hits(i) + 10
    end do
    !$omp do schedule(guided)
    do i = 1, n
      mirrored(i) = hits(n + 1 - i)
    end do
    !$omp end target parallel
    call expect('schedules', all(hits == 11) .and. all(mirrored == 11))

    total = 5
    largest = 0
    grid = 0
    !$omp target teams distribute parallel do collapse(2) num_teams(3) thread_limit(threads) &
    !$omp map(grid) reduction(+:total) reduction(max:largest)
    do j = 1, 11
      do i = 1, 13
        grid(i, j) = grid(i, j) + 1
        total = total + i
        largest = max(largest, i * j)
      end do
    end do
    call expect('combined', all(grid == 1) .and. total == 5 + 11 * 91 .and. largest == 143)

    !$omp target teams distribute num_teams(4) thread_limit(threads) map(grid)
    do j = 1, 11
      grid(1, j) = grid(1, j) + j
    end do
    call expect('distribute', all(grid(1, :) == [(1 + j, j = 1, 11)]))
  end do

  include 'fortran_verdict.h'
end program
