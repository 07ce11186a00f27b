! A journal of results, which a case has the host and the device write by the same code and then compares.
module journals
  implicit none
  type journal
    integer :: count = 0, line(5000)
    real(8) :: value(5000)
  end type
contains
  subroutine note(book, line, value)
    !$omp declare target
    type(journal), intent(inout) :: book
    integer, value :: line
    real(8), value :: value
    book%count = book%count + 1
    book%line(book%count) = line
    book%value(book%count) = value
  end subroutine

  ! The tolerance is relative.
  subroutine compare(device, host, tolerance)
    type(journal), intent(in) :: device, host
    real(8), intent(in) :: tolerance
    integer :: i
    do i = 1, min(device%count, host%count)
      associate (got => device%value(i), want => host%value(i))
        if (got == want .or. got /= got .and. want /= want .or. abs(got - want) <= tolerance * abs(want)) cycle
        print *, 'line', host%line(i), 'gives', got, 'and on the host', want
      end associate
      error stop 'FAIL'
    end do
    if (device%count /= host%count .or. host%count == 0) error stop 'FAIL'
  end subroutine

  ! Notes the shape and the elements of a result. Being recursive, it is not inlined at each use.
  recursive subroutine keep(book, line, values)
    !$omp declare target
    type(journal), intent(inout) :: book
    integer, value :: line
    class(*), intent(in) :: values(..)
    integer :: i
    if (rank(values) > 0) call note(book, line, real(size(values, rank(values)), 8))
    select rank (values)
    rank (0)
      call keep_element(book, line, values)
    rank (1)
      do i = 1, size(values); call keep(book, line, values(i)); end do
    rank (2)
      do i = 1, size(values, 2); call keep(book, line, values(:, i)); end do
    rank (3)
      do i = 1, size(values, 3); call keep(book, line, values(:, :, i)); end do
    rank default
      error stop 'a result has too many dimensions'
    end select
  end subroutine

  subroutine keep_element(book, line, it)
    !$omp declare target
    type(journal), intent(inout) :: book
    integer, value :: line
    class(*), intent(in) :: it
    integer :: i
    select type (it)
    type is (integer(1)); call note(book, line, real(it, 8))
    type is (integer(2)); call note(book, line, real(it, 8))
    type is (integer(4)); call note(book, line, real(it, 8))
    type is (integer(8)); call note(book, line, real(it, 8))
    type is (real(4)); call note(book, line, real(it, 8))
    type is (real(8)); call note(book, line, it)
    type is (complex(4)); call note(book, line, real(it%re, 8)); call note(book, line, real(it%im, 8))
    type is (complex(8)); call note(book, line, it%re); call note(book, line, it%im)
    type is (logical(1)); call note(book, line, merge(1d0, 0d0, it))
    type is (logical(4)); call note(book, line, merge(1d0, 0d0, it))
    type is (logical(8)); call note(book, line, merge(1d0, 0d0, it))
    type is (character(*))
      call note(book, line, real(len(it), 8))
      do i = 1, len(it)
        call note(book, line, real(ichar(it(i:i)), 8))
      end do
    class default
      error stop 'a result has an unexpected type'
    end select
  end subroutine
end module

#define KEEP(...) call keep(book, __LINE__, __VA_ARGS__)
