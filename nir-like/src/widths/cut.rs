//! A minimum cut that labels each node wide or narrow.
//!
//! Nearly every node gains from being narrow and few lose, so each loser pushes its loss to the nearest gain that is
//! left. When a search finds none, all that it reached is wide, and no later search needs to enter there.

pub(super) const UNBOUNDED: i32 = i32::MAX / 2;
const NONE: u32 = u32::MAX;
/// In `Node::seen`.
const WIDE: u32 = u32::MAX;
/// Edges to follow for each one in the graph. Past that a loss goes unpaid, which costs only conversions.
const STEPS_PER_EDGE: usize = 200;

#[derive(Clone, Copy)]
struct Node {
    /// What being narrow saves; negative for a loss.
    gain: i32,
    first_edge: u32,
    /// The search that last reached it, and the edge that it came by.
    seen: u32,
    entry: u32,
}

/// Edges come in pairs: `index ^ 1` is the way back.
#[derive(Clone, Copy)]
struct Edge {
    to: u32,
    next: u32,
    capacity: i32,
}

#[derive(Default)]
pub(super) struct Graph {
    nodes: Vec<Node>,
    edges: Vec<Edge>,
    queue: Vec<u32>,
}

impl Graph {
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.edges.clear();
    }

    #[inline]
    pub fn add_node(&mut self, gain: i32) -> u32 {
        self.nodes.push(Node { gain, first_edge: NONE, seen: 0, entry: NONE });
        self.nodes.len() as u32 - 1
    }

    #[inline]
    pub fn add_gain(&mut self, node: u32, gain: i32) {
        let total = &mut self.nodes[node as usize].gain;
        *total = total.saturating_add(gain).clamp(-UNBOUNDED, UNBOUNDED);
    }

    /// It costs `forwards` if `from` is wide and `to` narrow, and `backwards` the other way round.
    #[inline]
    pub fn connect(&mut self, from: u32, to: u32, forwards: i32, backwards: i32) {
        for (from, to, capacity) in [(from, to, forwards), (to, from, backwards)] {
            let next = std::mem::replace(&mut self.nodes[from as usize].first_edge, self.edges.len() as u32);
            self.edges.push(Edge { to, next, capacity });
        }
    }

    pub fn is_wide(&self, node: u32) -> bool {
        self.nodes[node as usize].seen == WIDE
    }

    pub fn solve(&mut self) {
        let (mut search, mut steps_left) = (0, STEPS_PER_EDGE * self.edges.len());
        for loser in 0..self.nodes.len() as u32 {
            while self.nodes[loser as usize].gain < 0 && !self.is_wide(loser) {
                search += 1;
                if !self.pay(loser, search, &mut steps_left) {
                    self.queue.iter().for_each(|&node| self.nodes[node as usize].seen = WIDE);
                }
            }
        }
    }

    /// Searches breadth first from `loser`, and says whether any of its loss was paid.
    fn pay(&mut self, loser: u32, search: u32, steps_left: &mut usize) -> bool {
        self.queue.clear();
        self.queue.push(loser);
        self.nodes[loser as usize].seen = search;
        let mut head = 0;
        while let Some(&node) = self.queue.get(head).filter(|_| *steps_left > 0) {
            head += 1;
            let mut at = self.nodes[node as usize].first_edge;
            while at != NONE {
                let edge = self.edges[at as usize];
                let next = &mut self.nodes[edge.to as usize];
                *steps_left = steps_left.saturating_sub(1);
                if edge.capacity > 0 && next.seen < search {
                    (next.seen, next.entry) = (search, at);
                    if next.gain > 0 {
                        self.push_flow(loser, edge.to);
                        return true;
                    }
                    self.queue.push(edge.to);
                }
                at = edge.next;
            }
        }
        false
    }

    fn push_flow(&mut self, loser: u32, payer: u32) {
        let mut amount = self.nodes[payer as usize].gain.min(-self.nodes[loser as usize].gain);
        for applies in [false, true] {
            let mut node = payer;
            while node != loser {
                let entry = self.nodes[node as usize].entry as usize;
                if applies {
                    self.edges[entry].capacity -= amount;
                    self.edges[entry ^ 1].capacity += amount;
                } else {
                    amount = amount.min(self.edges[entry].capacity);
                }
                node = self.edges[entry ^ 1].to;
            }
        }
        self.nodes[payer as usize].gain -= amount;
        self.nodes[loser as usize].gain += amount;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_labelling_of_a_small_graph_costs_less() {
        let mut random = fastrand::Rng::with_seed(16);
        for _ in 0..300 {
            let gains: Vec<i32> = (0..8).map(|_| random.i32(-9..9)).collect();
            let edges: Vec<_> =
                (0..12).map(|_| (random.u32(..8), random.u32(..8), random.i32(0..7), random.i32(0..7))).collect();
            let cost = |is_wide: &dyn Fn(u32) -> bool| -> i32 {
                let forgone: i32 = (0..8).filter(|&node| is_wide(node)).map(|node| gains[node as usize]).sum();
                let cut = edges.iter().map(|&(a, b, forwards, backwards)| match (is_wide(a), is_wide(b)) {
                    (true, false) => forwards,
                    (false, true) => backwards,
                    _ => 0,
                });
                forgone + cut.sum::<i32>()
            };
            let mut graph = Graph::default();
            gains.iter().for_each(|&gain| _ = graph.add_node(gain));
            edges.iter().for_each(|&(a, b, forwards, backwards)| graph.connect(a, b, forwards, backwards));
            graph.solve();
            let best = (0..256).map(|labels: u32| cost(&|node| labels >> node & 1 != 0)).min();
            assert_eq!(Some(cost(&|node| graph.is_wide(node))), best);
        }
    }
}
