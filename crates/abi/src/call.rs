//! Names for the arguments of a call.

/// The arguments of an entry point, each a `V`: a value of the IR, say, or a position.
pub trait Call<V>: Sized {
    /// The entry points that take these arguments.
    const NAMES: &'static [&'static str];

    /// `None` unless there is exactly one value for each argument.
    fn from_arguments(arguments: &[V]) -> Option<Self>;
}

/// Declares a struct with a field for each argument, in the order of the call.
macro_rules! calls {
    ($(
        $(#[$doc:meta])*
        $name:ident = [$($symbol:literal),+ $(,)?] { $($(#[$field_doc:meta])* $field:ident),+ $(,)? }
    )*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $name<V> {
            $($(#[$field_doc])* pub $field: V),+
        }

        impl<V: Copy> $crate::Call<V> for $name<V> {
            const NAMES: &'static [&'static str] = &[$($symbol),+];

            fn from_arguments(arguments: &[V]) -> Option<Self> {
                let &[$($field),+] = arguments else { return None };
                Some(Self { $($field),+ })
            }
        }

        impl $name<usize> {
            /// The entry point, or the first of several.
            pub const NAME: &str = [$($symbol),+][0];

            /// Where each argument stands in the call.
            pub const POSITIONS: Self = {
                #[allow(non_camel_case_types, reason = "the variants are the fields")]
                enum Position { $($field),+ }
                Self { $($field: Position::$field as usize),+ }
            };
        }
    )*};
}
pub(crate) use calls;

#[cfg(test)]
mod tests {
    use crate::{Call, entry::Parallel};

    #[test]
    fn a_view_needs_every_argument_and_no_more() {
        let positions: Vec<usize> = (0..11).collect();
        assert_eq!(Parallel::from_arguments(&positions[..10]), Some(Parallel::POSITIONS));
        assert_eq!(Parallel::POSITIONS.region, 5);
        assert_eq!(Parallel::from_arguments(&positions[..9]), None);
        assert_eq!(Parallel::from_arguments(&positions), None);
    }
}
