//! Where in the user's program each node was made.

use rustc_hash::FxHashMap;

use super::NodeRef;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StackFrame {
    pub file: String,
    /// Zero if the file does not say.
    pub line: u32,
    /// Empty if the file does not say.
    pub function: String,
}

impl StackFrame {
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
    fn own_frames(&self) -> Vec<&StackFrame> {
        let mut own: Vec<&StackFrame> = Vec::with_capacity(self.stacks.len());
        for (frame, caller) in &self.stacks {
            let outer = caller.map(|caller| own[caller.0 as usize]).filter(|outer| !outer.is_library());
            own.push(outer.filter(|_| frame.is_library()).unwrap_or(frame));
        }
        own
    }

    /// The user's own lines that made these nodes, with how many each made. The most come first.
    pub fn lines(&self, nodes: impl Iterator<Item = NodeRef>) -> Vec<(&StackFrame, usize)> {
        let mut counts = vec![0; self.stacks.len()];
        nodes.filter_map(|node| self.id(node)).for_each(|id| counts[id.0 as usize] += 1);
        let (mut lines, mut rows) = (Vec::new(), FxHashMap::default());
        for (frame, count) in self.own_frames().into_iter().zip(counts).filter(|&(_, count)| count > 0) {
            let row = *rows.entry((&frame.file, frame.line)).or_insert(lines.len());
            lines.extend((row == lines.len()).then_some((frame, 0)));
            lines[row].1 += count;
        }
        lines.sort_by_key(|&(frame, count)| (frame.is_library(), std::cmp::Reverse(count)));
        lines
    }

    fn id(&self, NodeRef { graph, node }: NodeRef) -> Option<StackId> {
        *self.nodes.get(graph.index())?.get(node.index())?
    }
}
