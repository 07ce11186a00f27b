//! Where `forall` and `where` keep their values, or their variables, until all have been computed.

use super::assign::Temporary;
use super::descriptor::Descriptor;
use super::memory;
use crate::fault::fatal;

pub struct Stack {
    entries: *mut Descriptor,
    count: usize,
    /// Whether it has copies of the elements, and not only of the descriptors.
    has_values: bool,
}

impl Stack {
    pub fn create(has_values: bool) -> *mut Self {
        let stack = memory::allocate(size_of::<Self>()).cast::<Self>();
        // SAFETY: the block is fresh.
        unsafe { stack.write(Self { entries: core::ptr::null_mut(), count: 0, has_values }) };
        stack
    }

    #[unsafe(link_section = "devicertl.noinline")]
    pub fn push(&mut self, value: Descriptor) {
        let entry = if self.has_values {
            Temporary::copy_of(value)
        } else {
            Temporary::referring_to(value)
        };
        // SAFETY: the list is full when its length is 0 or a power of two, and then it doubles.
        unsafe {
            if self.count & self.count.wrapping_sub(1) == 0 {
                let larger = memory::allocate((2 * self.count).max(1) * size_of::<Descriptor>())
                    .cast::<Descriptor>();
                larger.copy_from_nonoverlapping(self.entries, self.count);
                memory::release(core::mem::replace(&mut self.entries, larger).cast());
            }
            self.entries.add(self.count).write(entry.0);
        }
        self.count += 1;
    }

    pub fn get(&self, index: usize) -> Descriptor {
        if index >= self.count {
            fatal!("a `forall` or `where` construct asks for a value that it has not saved")
        }
        // SAFETY: `push` has written that entry.
        unsafe { self.entries.add(index).read() }
    }

    /// # Safety
    /// The stack came from [`Self::create`], and is not used again.
    #[unsafe(link_section = "devicertl.noinline")]
    pub unsafe fn destroy(stack: *mut Self) {
        // SAFETY: the caller's promise.
        unsafe {
            let own = stack.read();
            (0..own.count).for_each(|index| Temporary(own.get(index)).release(own.has_values));
            memory::release(own.entries.cast());
            memory::release(stack.cast());
        }
    }
}
