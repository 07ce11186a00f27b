! The heat equation on a rod, by explicit steps.
module rod
  use material
  implicit none
contains
  subroutine advance(old, new, n, step)
    integer, intent(in) :: n
    real(8), intent(in) :: old(0:n), step
    real(8), intent(inout) :: new(0:n)
    integer :: i
    !$omp target teams distribute parallel do map(to: old) map(new)
    do i = 1, n - 1
      new(i) = old(i) + diffusivity * step * n**2 * (old(i - 1) - 2 * old(i) + old(i + 1))
    end do
  end subroutine

  real(8) function worst_error(heat, n, time) result(worst)
    integer, intent(in) :: n
    real(8), intent(in) :: heat(0:n), time
    integer :: i
    worst = 0
    !$omp target teams distribute parallel do map(to: heat) reduction(max: worst)
    do i = 0, n
      worst = max(worst, abs(heat(i) - exact(real(i, 8) / n, time)))
    end do
  end function
end module
