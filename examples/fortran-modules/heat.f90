! Cools a rod on the GPU, and compares it with the exact solution.
program heat
  use rod
  implicit none
  integer, parameter :: n = 50, pairs = 20
  real(8), parameter :: step = 2d-4
  real(8) :: even(0:n), odd(0:n), error
  integer :: i

  diffusivity = 0.5d0
  !$omp target update to(diffusivity)
  even = [(exact(real(i, 8) / n, 0d0), i = 0, n)]
  odd = even
  !$omp target data map(even, odd)
  do i = 1, pairs
    call advance(even, odd, n, step)
    call advance(odd, even, n, step)
  end do
  error = worst_error(even, n, 2 * pairs * step)
  !$omp end target data

  if (.not. (error > 0 .and. error < 1d-5) .or. even(n / 2) > 0.97d0) error stop 'FAIL'
  print '(a)', 'PASS'
end program
