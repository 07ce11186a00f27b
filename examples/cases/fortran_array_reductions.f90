! Arrays of any kind and rank, and allocatable scalars, can be reduced among threads and among teams.
! flags: -cpp
! needs cc: flang's helpers for them are wrong
program fortran_array_reductions
  implicit none
  integer :: bins(5), i, j, threads
  integer(1) :: small(3)
  real(8) :: most(0:2, 2)
  real, allocatable :: total
  complex :: turn(2)
  logical :: seen(3), passed = .true.
  allocate (total)
  do threads = 1, 130, 43
    bins = 1; small = 0; most = -1; total = 0; turn = 0; seen = .false.
    !$omp target teams distribute parallel do num_teams(5) thread_limit(threads) map(bins, small, most, total, turn, seen) &
    !$omp reduction(+: bins, small, total, turn) reduction(max: most) reduction(.or.: seen)
    do i = 1, 300
      bins(1 + mod(i, 5)) = bins(1 + mod(i, 5)) + 1
      small(1 + mod(i, 3)) = small(1 + mod(i, 3)) + 1_1
      most(mod(i, 3), 2) = max(most(mod(i, 3), 2), real(i, 8))
      total = total + 1
      turn(2) = turn(2) + (1, -2)
      seen(2) = seen(2) .or. i == 299
    end do
    call expect('a combined directive', all(bins == 61) .and. all(small == 100) .and. total == 300)
    call expect('its other variables', all(most(:, 1) == -1) .and. all(most(:, 2) == [300, 298, 299]) &
      .and. all(turn == [(0, 0), (300, -600)]) .and. all(seen .eqv. [.false., .true., .false.]))

    bins = 0
    !$omp target teams distribute num_teams(3) thread_limit(threads) reduction(+: bins) map(bins)
    do j = 1, 4
      !$omp parallel do reduction(+: bins)
      do i = 1, 50
        bins(1 + mod(i, 5)) = bins(1 + mod(i, 5)) + j
      end do
    end do
    call expect('teams and then threads', all(bins == 100))
  end do
#include "fortran_verdict.h"
end program
