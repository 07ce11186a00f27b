! Each iteration has an array of its own, with its own bound.
! build: gfx90a -O2
! after: fortran-loops fortran-kernels direct-regions
subroutine fill(rows, n)
  type row
    real(8), allocatable :: cells(:)
  end type
  type(row) :: rows(100)
  integer :: n, i
  !$omp target teams distribute parallel do
  do i = 1, n
    rows(i)%cells(i) = 1
  end do
end subroutine
