//! What references and pins keep alive. No walk here recurses, so a chain may have any length.

use hash::Digest;
use hashbrown::{HashMap, HashSet};

use super::fault::Outcome;
use super::transaction::{Row, Transaction};
use crate::time::Moment;

/// The references among some entries, by their places in a list.
pub struct Graph(Vec<Vec<usize>>);

impl Graph {
    pub fn of(rows: &[Row]) -> Self {
        let places: HashMap<Digest, usize> = rows.iter().map(|row| row.hash).zip(0..).collect();
        let targets =
            |row: &Row| row.refs.iter().filter_map(|it| places.get(it).copied()).collect();
        Self(rows.iter().map(targets).collect())
    }

    /// What `root` reaches and `seen` lacks, each after all that it refers to.
    fn visit(&self, root: usize, seen: &mut [bool]) -> Vec<usize> {
        let mut done = Vec::new();
        let mut path: Vec<(usize, std::slice::Iter<usize>)> = Vec::new();
        if !std::mem::replace(&mut seen[root], true) {
            path.push((root, self.0[root].iter()));
        }
        while let Some((entry, targets)) = path.last_mut() {
            match targets.find(|&&target| !std::mem::replace(&mut seen[target], true)) {
                Some(&target) => path.push((target, self.0[target].iter())),
                None => {
                    done.push(*entry);
                    path.pop();
                }
            }
        }
        done
    }

    /// For each entry, whether one of `roots` reaches it.
    pub fn reached(&self, roots: impl Iterator<Item = usize>) -> Vec<bool> {
        let mut seen = vec![false; self.0.len()];
        roots.for_each(|root| _ = self.visit(root, &mut seen));
        seen
    }

    /// The entries that are not `kept`, in an order in which they can go: none before one that
    /// refers to it, a cycle all at once, and otherwise the last of `keep_first` first.
    /// This is Kosaraju's algorithm.
    pub fn order_to_drop(&self, kept: &[bool], keep_first: &[usize]) -> Vec<Vec<usize>> {
        let mut seen = kept.to_vec();
        let finished: Vec<usize> =
            keep_first.iter().flat_map(|&it| self.visit(it, &mut seen)).collect();
        let mut referrers = Self(vec![Vec::new(); self.0.len()]);
        for (entry, targets) in self.0.iter().enumerate() {
            targets.iter().for_each(|&target| referrers.0[target].push(entry));
        }
        seen = kept.to_vec();
        let cycles = finished.into_iter().rev().map(|entry| referrers.visit(entry, &mut seen));
        cycles.filter(|cycle| !cycle.is_empty()).collect()
    }
}

impl Transaction<'_> {
    /// `None` is never.
    pub fn is_in_future(&self, expires: Option<Moment>) -> bool {
        expires.is_none_or(|expires| expires > self.now)
    }

    /// For each of `rows`, which are all there are, whether it is still served.
    pub fn liveness(&self, rows: &[Row]) -> Outcome<Vec<bool>> {
        let pins = self.pins()?;
        let is_root = |&place: &usize| {
            self.is_in_future(rows[place].expires) || pins.contains_key(&rows[place].hash)
        };
        Ok(Graph::of(rows).reached((0..rows.len()).filter(is_root)))
    }

    pub fn live_rows(&self) -> Outcome<Vec<Row>> {
        let rows = self.rows()?;
        let liveness = self.liveness(&rows)?;
        Ok(rows
            .into_iter()
            .zip(liveness)
            .filter_map(|(row, is_live)| is_live.then_some(row))
            .collect())
    }

    /// For each of `named`: itself, and then what it refers to, depth first. Nothing comes twice,
    /// and what is named comes only in its own place.
    pub fn expand(&self, named: Vec<Row>) -> Outcome<Vec<Vec<Row>>> {
        let mut seen: HashSet<Digest> = named.iter().map(|row| row.hash).collect();
        let with_targets = |row: Row| {
            let (mut waiting, mut rows) =
                (Vec::from_iter(row.refs.iter().rev().copied()), vec![row]);
            while let Some(hash) = waiting.pop() {
                if seen.insert(hash) {
                    let target = self.target(hash)?;
                    waiting.extend(target.refs.iter().rev());
                    rows.push(target);
                }
            }
            Ok(rows)
        };
        named.into_iter().map(with_targets).collect()
    }
}
