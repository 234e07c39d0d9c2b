//! Where in the user's program each node was made.

use rustc_hash::FxHashMap;

use super::NodeRef;
use crate::source::CompactSort;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StackFrame {
    pub file: String,
    /// Zero if the file does not say.
    pub line: u32,
    /// Empty if the file does not say.
    pub function: String,
}

impl StackFrame {
    /// `src/model.py:12`.
    pub fn place(&self) -> String {
        if self.line == 0 { self.file.clone() } else { format!("{}:{}", self.file, self.line) }
    }

    /// `model.py:12`.
    pub fn short_place(&self) -> String {
        self.place().rsplit(['/', '\\']).next().unwrap_or_default().into()
    }

    /// Whether it lies in an installed package or in Python itself, and so not in the user's own code.
    pub fn is_library(&self) -> bool {
        ["site-packages", "dist-packages", "/lib/python", "<frozen "].iter().any(|mark| self.file.contains(mark))
    }
}

/// A call stack: a position in [`Origins`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StackId(u32);

/// The call stacks of a file, as a tree in which callers come before what they call.
#[derive(Default)]
pub struct Origins {
    stacks: Vec<(StackFrame, Option<StackId>)>,
    /// By graph and node. Either list may end early.
    nodes: Vec<Vec<Option<StackId>>>,
}

/// The one line that stands for each node's stack.
pub struct OwnLines<'a> {
    origins: &'a Origins,
    /// Each line once.
    pub frames: Vec<&'a StackFrame>,
    of_stacks: Vec<u32>,
}

impl OwnLines<'_> {
    /// A position in `frames`.
    pub fn of(&self, node: NodeRef) -> Option<u32> {
        self.origins.id(node).map(|stack| self.of_stacks[stack.0 as usize])
    }
}

/// What reads a file's stacks when they are first asked for.
pub trait OriginSource {
    fn origins(&self) -> &Origins;
}

impl Origins {
    /// The stack that is `caller` with one more frame.
    pub fn push(&mut self, frame: StackFrame, caller: Option<StackId>) -> StackId {
        self.stacks.push((frame, caller));
        StackId(self.stacks.len() as u32 - 1)
    }

    pub fn assign(&mut self, NodeRef { graph, node }: NodeRef, stack: StackId) {
        self.nodes.resize_with(self.nodes.len().max(graph.index() + 1), Vec::new);
        let nodes = &mut self.nodes[graph.index()];
        nodes.resize(nodes.len().max(node.index() + 1), None);
        nodes[node.index()] = Some(stack);
    }

    /// The innermost frame first.
    pub fn stack(&self, node: NodeRef) -> impl Iterator<Item = &StackFrame> + Clone {
        let entry = |id: Option<StackId>| id.map(|id| &self.stacks[id.0 as usize]);
        std::iter::successors(entry(self.id(node)), move |(_, caller)| entry(*caller)).map(|(frame, _)| frame)
    }

    pub fn frames(&self) -> impl Iterator<Item = &StackFrame> {
        self.stacks.iter().map(|(frame, _)| frame)
    }

    /// A test of whether any frame of a node's stack is wanted, which takes constant time.
    pub fn through<F: Fn(&StackFrame) -> bool>(&self, is_wanted: F) -> impl Fn(NodeRef) -> bool + use<'_, F> {
        let mut passes: Vec<bool> = Vec::with_capacity(self.stacks.len());
        for (frame, caller) in &self.stacks {
            passes.push(caller.is_some_and(|caller| passes[caller.0 as usize]) || is_wanted(frame));
        }
        move |node| self.id(node).is_some_and(|id| passes[id.0 as usize])
    }

    /// For each stack, its innermost frame in the user's own code or, if it has none, its innermost.
    pub fn own_lines(&self) -> OwnLines<'_> {
        let (mut lines, mut rows) =
            (OwnLines { origins: self, frames: Vec::new(), of_stacks: Vec::new() }, FxHashMap::default());
        for (frame, caller) in &self.stacks {
            let outer = caller.map(|caller| lines.of_stacks[caller.0 as usize]);
            let outer = outer.filter(|&outer| frame.is_library() && !lines.frames[outer as usize].is_library());
            let own = || {
                lines.frames.push(frame);
                lines.frames.len() as u32 - 1
            };
            lines.of_stacks.push(outer.unwrap_or_else(|| *rows.entry((&frame.file, frame.line)).or_insert_with(own)));
        }
        lines
    }

    /// The user's own lines that made these nodes, with how many each made. The most come first.
    pub fn lines(&self, nodes: impl Iterator<Item = NodeRef>) -> Vec<(&StackFrame, usize)> {
        let own = self.own_lines();
        let mut lines: Vec<_> = own.frames.iter().map(|&frame| (frame, 0)).collect();
        nodes.filter_map(|node| own.of(node)).for_each(|line| lines[line as usize].1 += 1);
        lines.retain(|&(_, count)| count > 0);
        lines.compact_sort_by_key(|&(frame, count)| (frame.is_library(), std::cmp::Reverse(count)));
        lines
    }

    fn id(&self, NodeRef { graph, node }: NodeRef) -> Option<StackId> {
        *self.nodes.get(graph.index())?.get(node.index())?
    }
}
