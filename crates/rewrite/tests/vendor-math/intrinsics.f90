! build: sm_90 -O0
! remark: apply, applied
! remark: apply, applied
! remark: apply, applied
! CHECK-DAG: call double @__nv_exp(
! CHECK-DAG: call float @__nv_erff(
! CHECK-DAG: call double @__nv_powi(
subroutine apply(x, y, z, n)
  !$omp declare target
  real(8) :: x, z
  real :: y
  integer :: n
  x = exp(x)
  y = erf(y)
  z = z**n
end
