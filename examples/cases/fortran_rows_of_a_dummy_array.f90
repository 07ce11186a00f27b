! A region inside `distribute` reads the extent of a dummy array, which flang keeps on the team's stack.
! needs cc: only `cc` moves it off that stack
subroutine fill(cells, rows)
  integer :: rows, cells(rows, 6), i, j
  !$omp target teams distribute map(cells)
  do i = 1, 6
    !$omp parallel do
    do j = 1, rows
      cells(j, i) = 100 * i + j
    end do
  end do
end subroutine

program rows_of_a_dummy_array
  integer :: cells(70, 6), i, j
  call fill(cells, 70)
  if (any(cells /= reshape([((100 * i + j, j = 1, 70), i = 1, 6)], shape(cells)))) error stop 'FAIL'
  print '(a)', 'PASS'
end program
