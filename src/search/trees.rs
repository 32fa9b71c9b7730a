//! Regression trees, for what a weighted sum cannot say, such as that one piece of evidence counts only beside another.

use std::marker::PhantomData;

use serde::Deserialize;

use super::weights::Features;

/// In a file, a node is a number or `[feature, bound, node if at most the bound, node if above it]`.
#[derive(Deserialize)]
#[serde(untagged)]
enum TreeNode<Feature> {
    Leaf(f32),
    Split(Feature, f32, Box<Self>, Box<Self>),
}

impl TreeNode<String> {
    /// Replaces each feature's name with its place among `names`.
    fn numbered(self, names: &[&str]) -> Result<TreeNode<usize>, String> {
        Ok(match self {
            Self::Leaf(value) => TreeNode::Leaf(value),
            Self::Split(name, bound, low, high) => {
                let feature = names.iter().position(|known| *known == name);
                let feature = feature.ok_or_else(|| format!("nothing is called {name:?}"))?;
                TreeNode::Split(feature, bound, low.numbered(names)?.into(), high.numbered(names)?.into())
            }
        })
    }
}

impl TreeNode<usize> {
    fn leaf_for(&self, values: &[f32]) -> f32 {
        match self {
            Self::Leaf(value) => *value,
            Self::Split(feature, bound, low, _) if values[*feature] <= *bound => low.leaf_for(values),
            Self::Split(.., high) => high.leaf_for(values),
        }
    }
}

/// Trees over the features `F`, whose leaves add up.
#[derive(Default, Deserialize)]
#[serde(try_from = "Vec<TreeNode<String>>", bound = "")]
pub struct BoostedTrees<F: Features>(Vec<TreeNode<usize>>, PhantomData<F>);

impl<F: Features> TryFrom<Vec<TreeNode<String>>> for BoostedTrees<F> {
    type Error = String;

    fn try_from(trees: Vec<TreeNode<String>>) -> Result<Self, String> {
        let trees = trees.into_iter().map(|tree| tree.numbered(F::NAMES));
        Ok(Self(trees.collect::<Result<_, _>>()?, PhantomData))
    }
}

impl<F: Features> BoostedTrees<F> {
    pub fn total(&self, features: &F) -> f32 {
        let values: Vec<f32> = features.values().collect();
        self.0.iter().map(|tree| tree.leaf_for(&values)).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::search::weights::features;

    features! { Cup { heat, size, } }

    #[test]
    fn each_tree_adds_the_leaf_that_the_features_lead_to() {
        let text = r#"[["heat", 0.5, -1, ["size", 2, 10, 20]], 0.25]"#;
        let trees: BoostedTrees<Cup> = serde_json::from_str(text).unwrap();
        let totals =
            [(0.5, 3.0), (1.0, 2.0), (1.0, 3.0)].map(|(heat, size)| trees.total(&Cup { heat, size }));
        assert_eq!(totals, [-0.75, 10.25, 20.25]);
        let misspelt = serde_json::from_str::<BoostedTrees<Cup>>(&text.replace("size", "sise"));
        assert!(misspelt.is_err_and(|cause| cause.to_string().contains("sise")));
    }
}
