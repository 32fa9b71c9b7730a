//! Every released Rust item, used as a program may use it. A break here fails the build of the tests.
//!
//! Lines may be added for a new release, and are never changed or removed.
#![expect(clippy::type_complexity, reason = "the signatures are what is tested")]

use std::fmt::Debug;
use std::panic::{RefUnwindSafe, UnwindSafe};

use serde::Serialize;

/// Each of the types has all of the traits.
macro_rules! implement {
    ([$($traits:tt)+] for $($type:ty),+) => {
        const _: () = {
            const fn implements<T: $($traits)+>() {}
            $(implements::<$type>();)+
        };
    };
}

/// The type has these public fields, of exactly these types.
macro_rules! fields {
    ($type:ty { $($field:ident: $field_type:ty),+ }) => {
        $(const _: fn(&mut $type) -> *mut $field_type = |value| &raw mut value.$field;)+
    };
}

/// The enum has these variants, which a program may cast to the numbers from 0 on.
macro_rules! numbered {
    ($type:ident: $($variant:ident),+) => {
        const _: () = {
            let numbers = [$($type::$variant as usize),+];
            let mut place = 0;
            while place < numbers.len() {
                assert!(numbers[place] == place, "a variant has moved");
                place += 1;
            }
        };
    };
}

// These come after the macros, so that they can use them.
mod agents;
mod audit;
mod diff;
mod drafting;
mod failures;
mod first_release;
mod indexing;
mod map;
mod reading;
mod routing;

type Text<'a> = Option<&'a str>;

/// A type that threads can share.
trait Shared: Send + Sync + Unpin + 'static {}
impl<T: Send + Sync + Unpin + 'static> Shared for T {}

/// A type that is plain data.
trait Plain: Clone + Debug + Shared + UnwindSafe + RefUnwindSafe {}
impl<T: Clone + Debug + Shared + UnwindSafe + RefUnwindSafe> Plain for T {}

/// The string that stands for each variant in JSON.
fn written<const N: usize>(variants: [impl Serialize; N]) -> [String; N] {
    variants.map(|variant| serde_json::to_value(variant).unwrap().as_str().unwrap().to_owned())
}
