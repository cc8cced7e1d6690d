//! The few inputs of a very wide table that a search can afford.

use crate::data::Examples;
use crate::network::Network;
use crate::numeric::{ForwardSelection, Matrix, Norm};

/// Up to this many inputs are all kept, unless they outnumber the rows.
const MOST_INPUTS: usize = 64;

/// A subset of the inputs, for networks with diagonal norms.
pub struct Screen {
    kept: Vec<usize>,
    inputs: usize,
}

impl Screen {
    /// Forward selection on each input and its square, so that a symmetric effect counts as well as a trend.
    /// An input that acts only together with another can be missed.
    pub fn of(examples: &Examples) -> Self {
        let (x, inputs) = (examples.x(), examples.x().columns());
        if inputs <= MOST_INPUTS.min(x.rows().max(8)) {
            return Self { kept: (0..inputs).collect(), inputs };
        }
        let mut squares = Matrix::from_fn(x.rows(), inputs, |row, input| x[(row, input)].powi(2));
        squares.centre_columns();
        let mut selection = ForwardSelection::new(x.clone().beside(&squares), examples.y());
        let mut kept = Vec::new();
        let (rows, mut remaining) = (x.rows() as f64, selection.remaining());
        while let Some(column) = selection.step().filter(|_| kept.len() < MOST_INPUTS) {
            // The best of so many useless columns gains about this much by luck.
            let luck = 2.0 * (inputs as f64).ln() / (rows * examples.y().columns() as f64);
            if selection.remaining() > (-luck).exp() * remaining && !kept.is_empty() {
                break;
            }
            remaining = selection.remaining();
            kept.extend(Some(column % inputs).filter(|input| !kept.contains(input)));
        }
        kept.sort_unstable();
        Self::keeping(kept, inputs)
    }

    fn keeping(kept: Vec<usize>, inputs: usize) -> Self {
        Self { kept: if kept.is_empty() { vec![0] } else { kept }, inputs }
    }

    /// The inputs that a network uses.
    pub fn of_network(network: &Network) -> Self {
        Self::keeping((0..network.inputs).filter(|&input| network.uses(input)).collect(), network.inputs)
    }

    pub fn narrow(&self, examples: &Examples) -> crate::Result<Examples> {
        Examples::new(examples.x().select_columns(&self.kept), examples.y().clone())
    }

    /// A network on all inputs, as one on the kept ones.
    pub fn narrow_network(&self, network: &Network) -> Network {
        remap(network, &self.kept.iter().copied().map(Some).collect::<Vec<_>>())
    }

    /// A network on the kept inputs, as one that takes all and ignores the others.
    pub fn widen(&self, network: &Network) -> Network {
        remap(network, &(0..self.inputs).map(|input| self.kept.binary_search(&input).ok()).collect::<Vec<_>>())
    }
}

/// The network whose each input is the given one of `network`, or is ignored.
fn remap(network: &Network, sources: &[Option<usize>]) -> Network {
    let pick =
        |values: &[f64]| sources.iter().map(|source| source.map_or(0.0, |input| values[input])).collect::<Vec<_>>();
    let mut remapped = Network { inputs: sources.len(), ..network.clone() };
    for unit in &mut remapped.units {
        (unit.centre, unit.norm) = (pick(&unit.centre), Norm::Diagonal(pick(unit.norm.entries())));
    }
    let linear = |linear: &Matrix| {
        Matrix::from_fn(sources.len(), linear.columns(), |input, output| {
            sources[input].map_or(0.0, |source| linear[(source, output)])
        })
    };
    Network { linear: network.linear.as_ref().map(linear), ..remapped }
}
