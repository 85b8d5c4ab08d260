//! Agglomerative clustering: merges the closest two clusters until one is left.

pub(super) struct Node {
    pub(super) members: Vec<usize>,
    /// The two nodes that were merged, and their distance.
    pub(super) parts: Option<([usize; 2], f64)>,
}

/// Measures the distance between clusters. A cluster is identified by the index of its first member.
pub(super) trait Linkage {
    fn distance(&self, a: usize, b: usize) -> f64;

    /// Merges cluster `b` into cluster `a`.
    fn merge(&mut self, a: usize, b: usize);
}

/// A dendrogram, stored with the leaves first and the root last.
pub(super) struct Tree(pub(super) Vec<Node>);

impl Tree {
    pub(super) fn grow(leaves: usize, linkage: &mut dyn Linkage) -> Self {
        let mut nodes: Vec<Node> =
            (0..leaves).map(|leaf| Node { members: vec![leaf], parts: None }).collect();
        let mut distances: Vec<Vec<f64>> =
            (0..leaves).map(|b| (0..b).map(|a| linkage.distance(a, b)).collect()).collect();
        let (mut alive, mut node_of): (Vec<usize>, Vec<usize>) = (0..leaves).map(|leaf| (leaf, leaf)).unzip();
        while let Some((a, b)) = (alive.iter().enumerate())
            .flat_map(|(at, &b)| alive[..at].iter().map(move |&a| (a, b)))
            .min_by(|x, y| distances[x.1][x.0].total_cmp(&distances[y.1][y.0]))
        {
            let parts = [node_of[a], node_of[b]];
            let members = parts.iter().flat_map(|&part| nodes[part].members.clone()).collect();
            node_of[a] = nodes.len();
            nodes.push(Node { members, parts: Some((parts, distances[b][a])) });
            linkage.merge(a, b);
            alive.retain(|&other| other != b);
            for &other in alive.iter().filter(|&&other| other != a) {
                distances[a.max(other)][a.min(other)] = linkage.distance(a, other);
            }
        }
        Self(nodes)
    }

    /// Descends from the root while `splits` says so, and returns the members of each node reached. Equal runs stay
    /// together.
    pub(super) fn cut(&self, splits: &mut dyn FnMut(&Node, [&Node; 2], f64) -> bool) -> Vec<Vec<usize>> {
        let (mut groups, mut open) = (Vec::new(), Vec::from_iter(self.0.last()));
        while let Some(node) = open.pop() {
            match node.parts.map(|(parts, distance)| (parts.map(|part| &self.0[part]), distance)) {
                Some((parts, distance)) if distance > 1e-9 && splits(node, parts, distance) => {
                    open.extend(parts);
                }
                _ => groups.push(node.members.clone()),
            }
        }
        groups
    }
}
