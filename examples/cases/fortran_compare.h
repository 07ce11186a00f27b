! The main program of a case whose module `subject` has `evaluate(book, n)`. The compiler cannot see `n`.
program compare_with_the_host
  use journals
  use subject
  implicit none
  type(journal) :: device, host
  integer :: n
  n = 3 + command_argument_count()
  call evaluate(host, n)
  !$omp target map(device)
  call evaluate(device, n)
  !$omp end target
  call compare(device, host, tolerance)
  print '(a)', 'PASS'
end program
