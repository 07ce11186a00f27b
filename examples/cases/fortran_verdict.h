! The end of a Fortran case that declares `passed` and `threads`: its verdict, and `expect`.
  if (.not. passed) error stop 'FAIL'
  print '(a)', 'PASS'
contains
  subroutine expect(what, holds)
    character(*), intent(in) :: what
    logical, intent(in) :: holds
    if (.not. holds) print *, what, 'is wrong with', threads, 'threads'
    passed = passed .and. holds
  end subroutine
