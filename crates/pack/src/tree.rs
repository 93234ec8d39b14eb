//! A pack's names as a tree: in full, folded to fit, or with the tokens of each part.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Write;

use base::text;

/// About what a directory's count takes.
const COUNT_BYTES: usize = 14;
const DEEPEST_INDENT: usize = 100;

pub struct Tree<'a> {
    /// The root comes first, and each directory before what it holds.
    nodes: Vec<Node<'a>>,
    /// The node of each name, in the order in which they were given.
    files: Vec<usize>,
}

#[derive(Default)]
struct Node<'a> {
    /// A directory's ends with a slash.
    name: &'a str,
    parent: usize,
    depth: usize,
    children: BTreeMap<&'a str, usize>,
}

impl<'a> Tree<'a> {
    pub fn new(names: impl IntoIterator<Item = &'a String>) -> Self {
        let mut nodes = vec![Node::default()];
        let mut child = |parent: usize, name: &'a str| {
            let (next, depth) = (nodes.len(), nodes[parent].depth + 1);
            let child = *nodes[parent].children.entry(name).or_insert(next);
            nodes.extend((child == next).then(|| Node { name, parent, depth, ..Node::default() }));
            child
        };
        let files = names.into_iter().map(|name| name.split_inclusive('/').fold(0, &mut child));
        Self { files: files.collect(), nodes }
    }

    pub fn whole(&self) -> String {
        self.write(|_| Some(String::new()))
    }

    /// Names the first of the files `wanted` in about `room` bytes, and counts the others by directory.
    pub fn folded(&self, wanted: &[usize], room: usize) -> String {
        let (mut is_shown, mut spare) = (vec![false; self.nodes.len()], room);
        let files = || wanted.iter().map(|&file| self.files[file]);
        // Up to half goes to the top directories, so that the project's shape shows.
        let top = self.nodes[self.top()].depth + 1;
        let directory = |file| self.above(file).skip(1).find(|&at| self.nodes[at].depth == top);
        let mut show = |node: usize, reserve: usize| {
            let new: Vec<usize> = self.above(node).take_while(|&at| !is_shown[at]).collect();
            let bytes = |Node { name, depth, .. }: &Node| {
                2 * depth + name.len() - 1 + if name.ends_with('/') { COUNT_BYTES } else { 0 }
            };
            let bytes: usize = new.iter().map(|&at| bytes(&self.nodes[at])).sum();
            let fits = bytes + reserve <= spare;
            if fits {
                spare -= bytes;
                new.iter().for_each(|&at| is_shown[at] = true);
            }
            fits
        };
        let _ = files().filter_map(directory).all(|directory| show(directory, room / 2));
        let _ = files().all(|file| show(file, 0));

        let mut unnamed = vec![0; self.nodes.len()];
        for file in files().filter(|&file| !is_shown[file]) {
            unnamed[self.above(file).find(|&at| is_shown[at]).unwrap_or(0)] += 1;
        }
        let count = |node: usize, before: &str, after: &str| match unnamed[node] {
            0 => String::new(),
            count => format!("{before}(+{}){after}", text::counted(count, "file")),
        };
        self.write(|node| is_shown[node].then(|| count(node, " ", ""))) + &count(0, "", "\n")
    }

    /// With the `tokens` of each file that has a text. With `depth`, only the directories down to it.
    pub fn with_tokens(&self, tokens: &[Option<u64>], depth: Option<usize>) -> String {
        let sums = self.sums(tokens);
        let tree = self.write(|at| {
            let (node, sum) = (&self.nodes[at], sums[at]);
            let is_shown = depth.is_none_or(|it| node.depth <= it && node.name.ends_with('/'));
            is_shown.then(|| sum.map_or(" skipped".into(), |sum| format!(" {sum}")))
        });
        format!("{} tokens in all\n{tree}", sums[0].unwrap_or(0))
    }

    pub fn depth(&self) -> usize {
        self.nodes.iter().map(|node| node.depth).max().unwrap_or(0)
    }

    /// The paths in the top directory, the largest first, by the `sizes` of the files.
    pub fn largest(&self, sizes: &[Option<u64>]) -> Vec<(String, u64)> {
        let (sums, top) = (self.sums(sizes), self.top());
        let mut start: Vec<&str> = self.above(top).map(|at| self.nodes[at].name).collect();
        start.reverse();
        let part = |(name, &at): (&&str, &usize)| (start.concat() + name, sums[at].unwrap_or(0));
        let mut parts: Vec<_> = self.nodes[top].children.iter().map(part).collect();
        parts.sort_by_key(|(_, size)| Reverse(*size));
        parts
    }

    /// The deepest directory that holds all the files.
    fn top(&self) -> usize {
        let is_on_the_way = |node: &&Node| node.children.len() == 1;
        let chain = self.nodes.iter().take_while(is_on_the_way).count();
        if self.nodes[chain].children.is_empty() { chain.saturating_sub(1) } else { chain }
    }

    /// `node` and the directories above it, without the root.
    fn above(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&at| Some(self.nodes[at].parent))
            .take_while(|&at| at > 0)
    }

    fn sums(&self, of_files: &[Option<u64>]) -> Vec<Option<u64>> {
        let mut sums = vec![None; self.nodes.len()];
        self.files.iter().zip(of_files).for_each(|(&node, &own)| sums[node] = own);
        for (at, node) in self.nodes.iter().enumerate().skip(1).rev() {
            *sums[node.parent].get_or_insert(0) += sums[at].unwrap_or(0);
        }
        sums
    }

    /// A line for each node that has a `remark`. Indentation takes fewer tokens than drawn lines.
    fn write(&self, remark: impl Fn(usize) -> Option<String>) -> String {
        let mut text = String::new();
        let mut waiting: Vec<usize> = self.nodes[0].children.values().rev().copied().collect();
        while let Some(at) = waiting.pop() {
            let (Node { name, depth, children, .. }, Some(remark)) = (&self.nodes[at], remark(at))
            else {
                continue;
            };
            let _ = writeln!(text, "{:1$}{name}{remark}", "", 2 * (depth - 1).min(DEEPEST_INDENT));
            waiting.extend(children.values().rev());
        }
        text
    }
}
