//! Vectors as signed bytes.

/// A direction in signed bytes. Each vector is scaled to use the whole range, so compare by cosine.
pub type Vector = Vec<i8>;

/// Scales `values` so that the largest is 127. Returns the bytes and the value of one step.
pub fn quantise(values: &[f32]) -> (Vector, f32) {
    let step = values.iter().fold(f32::MIN_POSITIVE, |largest, value| largest.max(value.abs())) / 127.0;
    (values.iter().map(|value| (value / step).round() as i8).collect(), step)
}
