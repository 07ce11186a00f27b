! With the variable in both loops, flang reduces once, after them.
! build: gfx90a -O2
subroutine count_up(total, cells)
  integer :: total, cells(9), i
  !$omp target teams reduction(+: total) map(cells)
  !$omp distribute
  do i = 1, 9
    total = total + 1
  end do
  !$omp distribute
  do i = 1, 9
    total = total + i
  end do
  !$omp end target teams
end
