! Fortran's critical, ordered and single exclude and order threads, which flang leaves to the runtime.
! skip sm_90-O0-stock: flang names a critical section's lock with dots, which ptxas refuses
! skip sm_90-O3-stock: the same
program fortran_critical_and_ordered
  implicit none
  integer, parameter :: n = 91, sizes(4) = [1, 5, 33, 70]
  integer :: trace(n), next, entered, odd, singles, i, k, threads
  logical :: passed = .true.

  do k = 1, size(sizes)
    threads = sizes(k)
    next = 0
    !$omp target parallel do ordered schedule(dynamic) num_threads(threads) map(trace, next)
    do i = 1, n
      if (mod(i, 7) /= 0) then
        !$omp ordered
        next = next + 1
        trace(next) = i
        !$omp end ordered
      end if
    end do
    call expect('ordered', next == n - n / 7 .and. all(trace(2:next) > trace(1:next - 1)))

    entered = 0
    odd = 0
    singles = 0
    !$omp target parallel num_threads(threads) map(entered, odd, singles)
    !$omp do
    do i = 1, n
      !$omp critical
      entered = entered + 1
      !$omp end critical
      if (mod(i, 2) == 1) then
        !$omp critical (named)
        odd = odd + 1
        !$omp end critical (named)
      end if
    end do
    !$omp single
    singles = singles + 1
    !$omp end single
    !$omp end target parallel
    call expect('critical', entered == n .and. odd == (n + 1) / 2 .and. singles == 1)
  end do

  include 'fortran_verdict.h'
end program
