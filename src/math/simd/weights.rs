//! The one weight format, chosen so that no kernel on any CPU can overflow.
//!
//! AVX2 multiplies bytes in pairs into 16-bit lanes. Bounding each pair keeps that step from
//! saturating. Bounding the 16 weights that meet in one lane lets the kernel add eight such
//! products before it widens them, which nearly halves its multiplies.

/// Inputs that are summed in 16 bits before widening.
pub(super) const GROUP: usize = 32;
/// 255 x 128 still fits a signed 16-bit lane.
const PAIR_LIMIT: f32 = 128.0;
/// Activations are centred on 128, and 128 x 255 fits a signed 16-bit lane.
const LANE_LIMIT: f32 = 255.0;

/// Quantises the weights of one output into `out` and returns their scale.
pub fn quantise_weight_row(row: &[f32], out: &mut [i8]) -> f32 {
    let mut scale = load(row.iter().copied()).max(f32::MIN_POSITIVE);
    loop {
        for (quantised, weight) in out.iter_mut().zip(row) {
            *quantised = (weight / scale).round().clamp(-127.0, 127.0) as i8;
        }
        // Rounding can push a sum just past its limit.
        if load(out.iter().map(|&weight| f32::from(weight))) <= 1.0 {
            return scale;
        }
        scale *= 1.004;
    }
}

/// The largest share of its limit that any pair or lane takes.
fn load(row: impl Iterator<Item = f32>) -> f32 {
    let (mut worst, mut pair, mut lanes) = (0.0f32, 0.0, [0.0; 2]);
    for (input, weight) in row.enumerate() {
        if input % GROUP == 0 {
            lanes = [0.0; 2];
        }
        if input % 2 == 0 {
            pair = 0.0;
        }
        let lane = &mut lanes[input / 2 % 2];
        pair += weight.abs();
        *lane += weight.abs();
        worst = worst.max(pair / PAIR_LIMIT).max(*lane / LANE_LIMIT);
    }
    worst
}
