! Outside a loop, flang's critical is a plain lock that all lanes of a warp ask for at once.
! may trap on amdgpu: devicertl cc
! skip sm_90-O0-stock: flang names a critical section's lock with dots, which ptxas refuses
! skip sm_90-O3-stock: the same
program fortran_critical_outside_a_loop
  use omp_lib
  implicit none
  integer :: entered, threads
  entered = 0
  !$omp target parallel num_threads(70) map(entered, threads)
  !$omp critical
  entered = entered + 1
  threads = omp_get_num_threads()
  !$omp end critical
  !$omp end target parallel
  if (entered /= threads) error stop 'FAIL'
  print '(a)', 'PASS'
end program
