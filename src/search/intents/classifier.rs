//! The classifier in `models/intents.safetensors`. `training/train_intents.py` writes it, and says why it has two heads.

use std::sync::LazyLock;

use candle_core::safetensors::SliceSafetensors;

/// One head reads the tokens' states after this many of the encoder's layers.
pub const LAYERS_READ: usize = 4;
/// Each gate weighs the tokens for its own share of the hidden units.
const GATES: usize = 4;
/// The head that reads tokens has this share of the say, and the one that reads the final vector has the rest.
const TOKEN_HEAD_SHARE: f32 = 0.7;
/// It was trained on no more of an ask's tokens, and of a background's.
const TOKENS_READ: [usize; 2] = [128, 64];

pub static CLASSIFIER: LazyLock<Classifier> = LazyLock::new(|| {
    Classifier::load(include_bytes!("../../../models/intents.safetensors"))
        .expect("the shipped weights are valid")
});

pub struct Classifier {
    hidden: AffineMap,
    gates: AffineMap,
    by_tokens: AffineMap,
    by_vector: AffineMap,
    /// Each everyday intent's typical request, end to end.
    centres: Vec<f32>,
}

/// How likely a request is to be each sort of prompt. The chances add up to 1.
pub struct Chances {
    /// It needs no skill.
    pub talk: f32,
    /// It needs a skill for its subject, and has no everyday intent.
    pub specialist: f32,
    pub intents: Vec<f32>,
}

struct AffineMap {
    /// There is a row for each output.
    weights: Vec<f32>,
    bias: Vec<f32>,
}

impl AffineMap {
    fn apply(&self, input: &[f32]) -> Vec<f32> {
        let rows = self.weights.chunks_exact(input.len()).zip(&self.bias);
        rows.map(|(row, bias)| bias + dot(row, input)).collect()
    }
}

impl Classifier {
    fn load(bytes: &[u8]) -> candle_core::Result<Self> {
        let file = SliceSafetensors::new(bytes)?;
        let floats = |name: &str| -> candle_core::Result<Vec<f32>> {
            Ok(file.get(name)?.data().as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes)).collect())
        };
        let map = |name: &str| -> candle_core::Result<AffineMap> {
            Ok(AffineMap {
                weights: floats(&format!("{name}.weight"))?,
                bias: floats(&format!("{name}.bias"))?,
            })
        };
        Ok(Self {
            hidden: map("hidden")?,
            gates: map("gates")?,
            by_tokens: map("by_tokens")?,
            by_vector: map("by_vector")?,
            centres: floats("centres")?,
        })
    }

    /// The length of the vectors that it reads.
    pub fn width(&self) -> usize {
        self.by_vector.weights.len() / self.by_vector.bias.len()
    }

    pub fn centre(&self, intent: usize) -> &[f32] {
        &self.centres[intent * self.width()..][..self.width()]
    }

    /// `states` are the ask's and the background's. Without the ask's, its `vector` alone decides.
    pub fn classify(&self, vector: &[f32], states: [&[f32]; 2]) -> Chances {
        let mut logits = self.by_vector.apply(vector);
        if !states[0].is_empty() {
            for (logit, by_tokens) in logits.iter_mut().zip(self.by_tokens.apply(&self.pooled(states))) {
                *logit += TOKEN_HEAD_SHARE * (by_tokens - *logit);
            }
        }
        let mut chances = softmax(logits);
        let intents = chances.split_off(2);
        Chances { talk: chances[0], specialist: chances[1], intents }
    }

    fn pooled(&self, states: [&[f32]; 2]) -> Vec<f32> {
        let mut hidden_rows = Vec::new();
        for ((states, limit), is_background) in states.into_iter().zip(TOKENS_READ).zip([0.0, 1.0]) {
            for state in states.chunks_exact(self.width()).take(limit) {
                let mut hidden = self.hidden.apply(&[state, &[is_background]].concat());
                hidden.iter_mut().for_each(|value| *value = value.max(0.0));
                hidden_rows.push(hidden);
            }
        }
        let gate_rows: Vec<Vec<f32>> = hidden_rows.iter().map(|hidden| self.gates.apply(hidden)).collect();
        let mut pooled = vec![0.0; self.hidden.bias.len()];
        let units = pooled.len() / GATES;
        for (gate, sums) in pooled.chunks_mut(units).enumerate() {
            let attention = softmax(gate_rows.iter().map(|row| row[gate]).collect());
            for (share, hidden) in attention.iter().zip(&hidden_rows) {
                sums.iter_mut().zip(&hidden[gate * units..]).for_each(|(sum, value)| *sum += share * value);
            }
        }
        pooled
    }
}

/// Summing in lanes lets the compiler use vector instructions.
fn dot(a: &[f32], b: &[f32]) -> f32 {
    let (a_blocks, a_rest) = a.as_chunks::<16>();
    let (b_blocks, b_rest) = b.as_chunks::<16>();
    let mut lanes = [0.0; 16];
    for (a, b) in a_blocks.iter().zip(b_blocks) {
        lanes = std::array::from_fn(|lane| lanes[lane] + a[lane] * b[lane]);
    }
    lanes.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}

fn softmax(logits: Vec<f32>) -> Vec<f32> {
    let highest = logits.iter().copied().fold(f32::NEG_INFINITY, f32::max);
    let odds: Vec<f32> = logits.into_iter().map(|logit| (logit - highest).exp()).collect();
    let total: f32 = odds.iter().sum();
    odds.into_iter().map(|odds| odds / total).collect()
}
