! A kernel in a shared library.
subroutine fill_roots(values, n) bind(c)
  integer, value :: n
  real(8), intent(out) :: values(n)
  integer :: i
  !$omp target teams distribute parallel do map(from: values)
  do i = 1, n
    values(i) = real(i, 8)**0.5d0
  end do
end subroutine
