! Allocatables, pointers, derived types and polymorphism behave as on the host, and leak nothing.
! set: runtime.heap-bytes=65536
#include "fortran_journal.h"
module subject
  use journals
  implicit none
  real(8), parameter :: tolerance = 0d0
  type point
    real :: x(2) = [1.5, 2.5]
    integer :: id = -1
  end type
  type, extends(point) :: heavy
    real(8) :: mass = 70
  end type
  type tree
    type(point) :: at
    real(8), allocatable :: weights(:)
    integer, pointer :: view(:) => null()
    type(tree), allocatable :: children(:)
  end type
contains
  subroutine evaluate(book, n)
    !$omp declare target
    type(journal), intent(inout) :: book
    integer, value :: n
    integer :: i
    call allocatables(book, n)
    call pointers(book, n)
    call dynamic_types(book, n)
    ! Together these take more than the heap has.
    do i = 1, 12
      call components(book, n)
    end do
  end subroutine

  subroutine allocatables(book, n)
    !$omp declare target
    type(journal), intent(inout) :: book
    integer, value :: n
    real, allocatable :: a(:, :), b(:, :), c(:)
    character(:), allocatable :: text
    character(40) :: message
    integer :: status
    allocate (a(0:n, -1:1), source=2.5)
    allocate (b, mold=a)
    KEEP([lbound(b), ubound(b)])
    message = ''
    allocate (a(1, 1), stat=status, errmsg=message)
    KEEP([status /= 0, message /= ''])
    a(1, :) = 7
    call move_alloc(a, b)
    KEEP([allocated(a), allocated(b)])
    KEEP(b)
    deallocate (a, stat=status)
    KEEP(status)
    c = b(:, 0)
    c = [c, c(2:)]
    KEEP(c)
    allocate (character(n) :: text)
    text(:) = 'hello'
    KEEP(text)
  end subroutine

  subroutine pointers(book, n)
    !$omp declare target
    type(journal), intent(inout) :: book
    integer, value :: n
    integer, target :: store(4 * n)
    integer, pointer :: p(:), q(:), grid(:, :)
    integer :: i, status
    store = [(i, i = 1, 4 * n)]
    p(0:) => store(::2)
    q => store(::2)
    grid(1:2, 0:n - 1) => p
    KEEP([associated(p, q), associated(p, store), associated(p, store(:2 * n)), is_contiguous(p)])
    KEEP(grid)
    allocate (q(n), source=p(1:n))
    KEEP(q)
    p => q(2:)
    deallocate (p, stat=status)
    KEEP(status /= 0)
    deallocate (q)
    KEEP([associated(q), associated(q, p)])
  end subroutine

  subroutine components(book, n)
    !$omp declare target
    type(journal), intent(inout) :: book
    integer, value :: n
    type(tree) :: first, copies(n)
    type(tree), allocatable :: spare(:)
    KEEP([copies(n)%at%x, real(copies(2)%at%id)])
    KEEP([allocated(copies(1)%weights), associated(copies(2)%view)])
    allocate (first%weights(100), source=1d0)
    allocate (first%children(2))
    first%children(2)%weights = [4d0, 5d0]
    copies = first
    first%children(2)%weights(1) = -1
    copies(2)%weights(1) = 9
    spare = cshift(copies, 1)
    copies(2)%weights(1) = 8
    first = spare(1)%children(2)
    KEEP([spare(1)%weights(:2), spare(2)%weights(1), spare(n)%children(2)%weights, first%weights])
    KEEP([allocated(first%children), allocated(spare(1)%children(1)%weights)])
    copies(2:) = copies(:2)
    KEEP([copies(1)%weights(1), copies(2)%weights(1), copies(3)%weights(1)])
  end subroutine

  subroutine dynamic_types(book, n)
    !$omp declare target
    type(journal), intent(inout) :: book
    integer, value :: n
    class(point), allocatable :: a, b(:)
    class(*), allocatable :: any
    type(point) :: plain
    allocate (heavy :: a)
    allocate (b(n), source=a)
    KEEP([same_type_as(a, b), same_type_as(a, plain), extends_type_of(a, plain), extends_type_of(plain, a)])
    select type (b)
    class is (heavy)
      KEEP(b%mass)
    end select
    a = plain
    deallocate (b)
    KEEP([same_type_as(a, plain), same_type_as(b, plain)])
    any = n
    KEEP(any)
    any = 'text'
    KEEP(any)
  end subroutine
end module
#include "fortran_compare.h"
