! One thread of a team runs the code around a region, and all of them run the region and share its variables.
! flags: -cpp
! needs cc: flang has every thread run the sequential part, or one thread the region
program fortran_sequential_parts
  use omp_lib
  implicit none
  integer :: i, j, count, out(4), scratch(40), threads
  logical :: passed = .true.
  threads = 40

  !$omp target teams distribute private(count, scratch) map(from: out)
  do i = 1, 4
    count = 0
    scratch = i
    !$omp parallel do
    do j = 1, 40
      scratch(j) = scratch(j) * j
      !$omp atomic
      count = count + 1
    end do
    out(i) = count + sum(scratch)
  end do
  call expect('private variables of a team', all(out == 40 + 820 * [1, 2, 3, 4]))

  out = 0
  !$omp target map(out)
  out(1) = out(1) + 1
  !$omp parallel do reduction(+: out)
  do j = 1, 40
    out(2) = out(2) + 1
  end do
  out(3) = out(3) + out(2)
  !$omp end target
  call expect('statements around a loop', all(out == [1, 40, 40, 0]))

  out = 0
  !$omp target parallel num_threads(threads) map(out)
  !$omp atomic
  out(1) = out(1) + 1
  if (omp_get_thread_num() == 39) out(2) = omp_get_num_threads()
  !$omp end target parallel
  call expect('target parallel', all(out(:2) == 40))

  count = 0
  !$omp target teams distribute parallel do num_teams(70) if(parallel: threads < 0) reduction(+: count)
  do i = 1, 500
    count = count + 1
  end do
  call expect('a reduction by teams of one', count == 500)
#include "fortran_verdict.h"
end program
