! A declare-target module variable (settings.f90) is one object for every file that uses the module.
! with: settings.f90:static
! needs cc: only that keeps NVPTX code as bitcode in a library
program across
  use settings
  implicit none
  integer :: i
  gain = 4
  !$omp target update to(gain)
  call produce()
  !$omp target teams distribute parallel do
  do i = 1, 50
    results(i) = results(i) + gain
  end do
  !$omp target update from(results)
  if (any(results /= [(4 * i + 4, i = 1, 50)])) then
    print *, 'FAIL', results(1:3)
    stop 1
  end if
  print '(a)', 'PASS'
end program
