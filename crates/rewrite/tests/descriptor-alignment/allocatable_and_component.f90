! build: gfx90a -O2
! build: sm_90 -O2
! remark: fill, applied
! remark: fill, applied
! CHECK-COUNT-2: call void @llvm.memcpy.{{.*}}(ptr align 8 %{{.*}}, ptr align 8 %{{.*}}, i32 48,
subroutine fill(a, mesh, n)
  type grid
    integer(1) :: kind
    real(8), pointer :: cells(:)
  end type
  real(8), allocatable :: a(:)
  type(grid) :: mesh
  integer :: n, i
  !$omp target teams distribute parallel do
  do i = 1, n
    a(i) = mesh%cells(i)
  end do
end subroutine
