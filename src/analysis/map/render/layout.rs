//! Where each skill of a cluster is drawn: a band for each layer, foundations at the bottom.

use std::collections::HashMap;

use serde::Serialize;

use crate::analysis::map::ClusterMap;
use crate::analysis::policy::Layer;

const COLUMNS: usize = 5;
// These sizes are in pixels, and leave room for the boxes that the page's script draws.
const CELL_WIDTH: usize = 184;
const CELL_HEIGHT: usize = 74;
const BAND_LABEL: usize = 22;
/// The passes of the barycentre heuristic, each of which moves every skill towards its neighbours.
const SWEEPS: usize = 6;

#[derive(Serialize)]
pub struct ClusterLayout {
    width: usize,
    height: usize,
    /// Each layer with its top and height.
    bands: Vec<(Layer, usize, usize)>,
    /// The centre of each skill.
    centres: Vec<[usize; 2]>,
}

impl ClusterLayout {
    pub fn of(cluster: &ClusterMap) -> Self {
        let places: HashMap<&str, usize> =
            cluster.skills.iter().enumerate().map(|(at, skill)| (skill.id.as_str(), at)).collect();
        let mut linked = vec![Vec::new(); places.len()];
        for relation in &cluster.relations {
            if let (Some(&a), Some(&b)) = (places.get(&*relation.from), places.get(&*relation.to)) {
                linked[a].push(b);
                linked[b].push(a);
            }
        }
        let mut layers = Layer::ALL.map(|layer| {
            (0..places.len()).filter(|&at| cluster.skills[at].layer == layer).collect::<Vec<_>>()
        });
        let mut layout = Self::place(&layers, places.len());
        for sweep in 0..SWEEPS * layers.len() {
            let barycentre = |skill: usize| {
                linked[skill].iter().chain([&skill]).map(|&other| layout.centres[other][0]).sum::<usize>()
                    / (linked[skill].len() + 1)
            };
            layers[sweep % Layer::ALL.len()]
                .sort_by_key(|&skill| (linked[skill].is_empty(), barycentre(skill)));
            layout = Self::place(&layers, places.len());
        }
        layout
    }

    /// Fills each band's rows column by column, so that the order runs from left to right.
    fn place(layers: &[Vec<usize>; 3], count: usize) -> Self {
        let mut layout =
            Self { width: COLUMNS * CELL_WIDTH, height: 0, bands: Vec::new(), centres: vec![[0, 0]; count] };
        for (layer, skills) in Layer::ALL.into_iter().zip(layers).rev() {
            let rows = skills.len().div_ceil(COLUMNS);
            for (at, &skill) in skills.iter().enumerate() {
                let spacing = layout.width / skills.len().div_ceil(rows);
                layout.centres[skill] = [
                    at / rows * spacing + spacing / 2,
                    layout.height + BAND_LABEL + at % rows * CELL_HEIGHT + CELL_HEIGHT / 2,
                ];
            }
            let height = BAND_LABEL + (rows * CELL_HEIGHT).max(BAND_LABEL / 2);
            layout.bands.push((layer, layout.height, height));
            layout.height += height;
        }
        layout
    }
}
