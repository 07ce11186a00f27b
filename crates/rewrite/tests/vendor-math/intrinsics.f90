! build: gfx90a -O2
! build: sm_90 -O0
! remark: apply, applied
! remark: apply, applied
! remark: apply, applied
! GFX90A-DAG: call double @__ocml_exp_f64(
! GFX90A-DAG: call float @__ocml_erf_f32(
! GFX90A-DAG: call double @__ocml_pown_f64(
! SM_90-DAG: call double @__nv_exp(
! SM_90-DAG: call float @__nv_erff(
! SM_90-DAG: call double @__nv_powi(
subroutine apply(x, y, z, n)
  !$omp declare target
  real(8) :: x, z
  real :: y
  integer :: n
  x = exp(x)
  y = erf(y)
  z = z**n
end
