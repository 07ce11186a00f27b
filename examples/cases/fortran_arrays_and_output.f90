! Array assignment, array intrinsics, strings, allocation and list output work in Fortran device code.
! prints: values 7 -5000000000 2.5 T done
! prints: 1 3 5
module device_checks
  implicit none
contains
  ! Returns the number of the last check that failed, or 0.
  integer function failed_check(n, whole) result(wrong)
    !$omp declare target
    integer, intent(in) :: n
    real(8), intent(inout) :: whole(:, :)
    integer :: counts(6), i
    integer(8) :: wide(3)
    real :: halves(4)
    real(8), allocatable :: column(:)
    character(8) :: word
    wrong = 0

    whole = 2
    whole(2, :) = whole(1, :) * n
    whole(2:, 1) = whole(:size(whole, 1) - 1, 1)
    if (whole(2, 1) /= 2 .or. whole(3, 1) /= 2 * n .or. whole(2, 2) /= 2 * n) wrong = 1

    column = whole(:, 1)
    column = whole(2, :)
    if (size(column) /= size(whole, 2) .or. column(2) /= 2 * n) wrong = 2
    deallocate(column)

    do i = 1, 6
      counts(i) = i
    end do
    wide = -n
    halves = 0.5 * n
    if (sum(counts) /= 21 .or. sum(counts, mask=counts > n) /= 15 .or. product(counts(::2)) /= 15) wrong = 3
    if (maxval(wide) /= -n .or. minval(counts(n:)) /= n .or. maxval(whole) /= 2 * n) wrong = 4
    if (dot_product(counts, counts) /= 91 .or. dot_product(halves, halves) /= n * n) wrong = 5
    if (.not. all(counts > 0) .or. any(counts > 2 * n) .or. count(counts > n) /= 3) wrong = 6
    if (mod(-7.5d0, dble(n)) /= -1.5d0 .or. modulo(-7.0, real(n)) /= 2 .or. mod(2d0**80, dble(n)) /= 1) wrong = 7

    word = 'abc'
    if (word(:n + 2) /= 'abc' .or. word(:n) >= 'abd') wrong = 8
    if (n < 0) error stop 'unreachable'
  end function
end module

program fortran_arrays_and_output
  use device_checks
  implicit none
  integer :: wrong(40), odd(3), i, n
  real(8) :: wholes(3, 5, 40)

  n = 3
  odd = [1, 3, 5]
  !$omp target teams distribute parallel do map(from:wrong, wholes)
  do i = 1, 40
    wrong(i) = failed_check(n, wholes(:, :, i))
  end do

  !$omp target
  print *, 'values', n + 4, -5000000000_8, 2.5, n > 0, 'done'
  print *, odd
  !$omp end target

  if (any(wrong /= 0)) print *, 'check', maxval(wrong), 'failed'
  if (any(wrong /= 0)) error stop 'FAIL'
  print '(a)', 'PASS'
end program
