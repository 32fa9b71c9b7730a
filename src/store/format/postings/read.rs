//! Reading posting lists. A malformed list just ends early.

/// The skills in a list, each with its entries.
pub fn read_list(mut list: &[u8]) -> impl Iterator<Item = (u32, Entries<'_>)> {
    let mut skill = 0u32;
    std::iter::from_fn(move || {
        skill = skill.checked_add(take_number(&mut list)?)?;
        let length = take_number(&mut list)? as usize;
        Some((skill, Entries { bytes: list.split_off(..length)?, unit: 0 }))
    })
}

/// Yields each unit that holds the term, with the term's positions in it.
#[derive(Clone, Default)]
pub struct Entries<'a> {
    pub(super) bytes: &'a [u8],
    unit: u32,
}

impl<'a> Iterator for Entries<'a> {
    type Item = (u32, &'a [u8]);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.unit = self.unit.checked_add(take_number(&mut self.bytes)?)?;
        let count = usize::from(*self.bytes.split_off_first()?);
        Some((self.unit, self.bytes.split_off(..count)?))
    }
}

#[inline]
fn take_number(bytes: &mut &[u8]) -> Option<u32> {
    let mut number = 0;
    for shift in [0, 7, 14, 21, 28] {
        let byte = *bytes.split_off_first()?;
        number |= u32::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(number);
        }
    }
    None
}
