! A complex number of kind 4 is as large as a pointer, and flang gets the size of a read right.
! build: gfx90a -O2
subroutine add(total, part, wide, copy)
  !$omp declare target
  complex :: total, part
  complex(8) :: wide, copy
  !$omp atomic
  total = total + part
  !$omp atomic read
  copy = wide
end
