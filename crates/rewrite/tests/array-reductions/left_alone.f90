! A scalar has no descriptor.
! build: gfx90a -O2
! build: sm_90 -O0
subroutine add(x, n, total)
  integer :: n, i
  complex(8) :: x(n), total
  !$omp target teams distribute parallel do reduction(+: total)
  do i = 1, n
    total = total + x(i)
  end do
end
