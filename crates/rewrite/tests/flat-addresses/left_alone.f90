! On NVPTX every address is flat already.
! build: sm_90 -O2
subroutine scale_row(row, n)
  !$omp declare target
  integer :: n, i
  real :: row(n), weights(n)
  weights = 2
  !$omp parallel do
  do i = 1, n
    row(i) = row(i) * weights(i)
  end do
end
