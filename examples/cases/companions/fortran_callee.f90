! What a C program calls, from its own kernel and from the host.
subroutine add_row(total, row, n) bind(c)
  !$omp declare target
  integer, value :: n
  real(8), intent(in) :: row(n)
  real(8), intent(inout) :: total
  real(8) :: weights(n), part
  integer :: i
  weights = exp(0d0 * row)
  part = 0
  !$omp parallel do reduction(+: part)
  do i = 1, n
    part = part + weights(i) * row(i)
  end do
  total = total + part
end subroutine
