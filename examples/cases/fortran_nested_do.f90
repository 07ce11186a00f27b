! A parallel loop inside a combined one runs all its iterations, though OpenMPOpt cannot see it.
program fortran_nested_do
  implicit none
  integer, parameter :: threads = 40
  integer :: hits(100, 7), i, j
  logical :: passed = .true.

  hits = 0
  !$omp target teams distribute parallel do thread_limit(threads) map(hits)
  do j = 1, 7
    !$omp parallel do
    do i = 1, 100
      hits(i, j) = hits(i, j) + 1
    end do
  end do
  call expect('nested', all(hits == 1))

  include 'fortran_verdict.h'
end program
