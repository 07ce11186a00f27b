! ERROR STOP in device code prints its text and stops the kernel.
! traps: ERROR STOP: pressure is negative
program fortran_error_stop
  implicit none
  integer :: i
  !$omp target parallel do
  do i = 1, 40
    if (i == 7) error stop 'pressure is negative'
  end do
  !$omp end target parallel do
end program
