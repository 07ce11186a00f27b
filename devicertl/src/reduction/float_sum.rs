//! An atomic addition of floats that keeps subnormals, where the hardware's flushes them to zero.

use crate::arch::atomic::{self, Atomic32};

/// 2⁻¹⁰⁰. A subnormal total is less than half the last bit of a term this large, and a total that
/// nearly cancels one leaves a multiple of 2⁻¹²⁴, which is normal. So flushing changes nothing.
const SMALL: f32 = f32::from_bits(27 << 23);

#[inline(always)]
pub fn add(total: &Atomic32, term: f32) {
    if term.abs() >= SMALL {
        return atomic::add_float(total, term);
    }
    loop {
        let old = total.load();
        let new = (f32::from_bits(old) + term).to_bits();
        // An idle team adds zero, and need not contend for the variable.
        if new == old || total.compare_and_swap(old, new) == old {
            return;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flushing_changes_no_sum_with_a_term_that_is_not_small() {
        let flush = |value: f32| if value.is_subnormal() { 0f32.copysign(value) } else { value };
        let largest_subnormal = f32::MIN_POSITIVE.next_down();
        for term in [SMALL, SMALL.next_up(), -SMALL] {
            let near = [(-term).next_up(), (-term).next_down(), -term];
            for total in near.into_iter().chain([largest_subnormal, -largest_subnormal]) {
                assert_eq!(flush(flush(total) + term), total + term, "{total:e} + {term:e}");
            }
        }
    }
}
