! Outside a loop, flang's critical is a plain lock that all lanes of a warp ask for at once.
! may trap on amdgpu: devicertl cc
program fortran_critical_outside_a_loop
  implicit none
  integer :: entered
  entered = 0
  !$omp target parallel num_threads(70) map(entered)
  !$omp critical
  entered = entered + 1
  !$omp end critical
  !$omp end target parallel
  if (entered /= 70) error stop 'FAIL'
  print '(a)', 'PASS'
end program
