//! The everyday intents of a working session, such as debugging or reviewing changes.
//!
//! A bug report is mostly about the project, so its vector lies nearer to skills on the project's subject than to
//! a debugging skill. Once its intent is recognised, the typical request of that intent can be matched instead.

use serde::Deserialize;

/// One class of a softmax classifier over a request's vector.
#[derive(Deserialize)]
pub struct IntentClass {
    weights: Vec<f32>,
    bias: f32,
    /// This is the mean vector of its requests. The classes for talk and for specialists' requests have none.
    #[serde(default)]
    centre: Vec<f32>,
}

/// The centre of the likeliest intent that has one, and that intent's chance.
pub fn likeliest<'a>(intents: &'a [IntentClass], request: &[f32]) -> Option<(&'a [f32], f32)> {
    let odds = |intent: &IntentClass| {
        (intent.bias + intent.weights.iter().zip(request).map(|(a, b)| a * b).sum::<f32>()).exp()
    };
    let total: f32 = intents.iter().map(odds).sum();
    let candidates = intents.iter().filter(|intent| intent.centre.len() == request.len());
    candidates.map(|intent| (&intent.centre[..], odds(intent) / total)).max_by(|a, b| a.1.total_cmp(&b.1))
}
