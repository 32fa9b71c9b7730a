//! The overlap of two trigger sets.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Jaccard {
    pub shared: u32,
    pub union: u32,
}

impl Jaccard {
    /// The most that two skills may overlap.
    pub const LIMIT: f64 = 0.30;

    /// Neither set repeats a term.
    pub fn of(a: &[impl AsRef<str>], b: &[impl AsRef<str>]) -> Self {
        let shared = a.iter().filter(|a| b.iter().any(|b| a.as_ref() == b.as_ref())).count();
        Self { shared: shared as u32, union: (a.len() + b.len() - shared) as u32 }
    }

    /// 0 for two empty sets.
    pub fn value(self) -> f64 {
        f64::from(self.shared) / f64::from(self.union.max(1))
    }

    /// Compared in whole numbers, so that exactly the limit passes.
    pub fn exceeds(self, limit: f64) -> bool {
        10_000 * u64::from(self.shared) > (limit * 1e4).round() as u64 * u64::from(self.union)
    }
}
