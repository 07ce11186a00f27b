! build: gfx90a -O2
! remark: scale_row, applied
! CHECK-NOT: store ptr addrspace(5) %.reloaded
! CHECK-NOT: load ptr addrspace(5), ptr %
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
