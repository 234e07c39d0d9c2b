//! The side files of a document: whether each is of this module, and opening a profile that holds its own.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::wrapping::Wrapping;
use super::{Contents, Document, Embedded};
use crate::formats::measurements::{self, Assignment, Measurements, ModuleProfile, Profile, ProfiledModule, Reading};
use crate::formats::{Mesh, Options, ShapeOverride, Storage};
use crate::graph::{CallFrame, Dim, Forwarding, GraphId, NodeRef, OpKind, Symbol, Type};
use crate::source::wording::{byte_size, clipped, counted, grouped};
use crate::source::{Diagnostic, codes};

impl Document {
    /// The side files so far, with this one. An error says why it is not of this module.
    pub fn measurements_with(&self, reading: Reading) -> Result<Arc<Measurements>, String> {
        let mut all = Measurements::clone(&self.options.measurements);
        match reading {
            Reading::Assignment(assignment) => {
                self.objection_to(&assignment)
                    .map_or(Ok(()), |it| Err(format!("it is cut off, or of another module: {it}")))?;
                all.assignment = Some(assignment);
            }
            Reading::Profile(profile) => all.profile = Some(self.own_part(profile)?),
            Reading::Mesh(mesh) => all.mesh = Some(mesh),
        }
        Ok(all.into())
    }

    /// XLA's, from a side file or the proto. An error says why it does not fit the text, as after an edit.
    pub fn assignment(&self) -> Option<Result<&Assignment, String>> {
        let assignment = self.options.measurements.assignment.as_ref().or_else(|| self.parsed.assignment())?;
        Some(self.objection_to(assignment).map_or(Ok(assignment), Err))
    }

    /// With those that the file itself holds, and its text does not.
    pub fn all_measurements(&self) -> Arc<Measurements> {
        let Measurements { assignment, mesh, .. } = Measurements::clone(&self.options.measurements);
        Measurements {
            assignment: assignment.or_else(|| self.parsed.assignment().cloned()),
            profile: self.profile().cloned(),
            mesh,
        }
        .into()
    }

    pub fn profile(&self) -> Option<&ModuleProfile> {
        self.options.measurements.profile.as_ref().or(self.own_profile.as_deref())
    }

    pub fn mesh(&self) -> Option<&Mesh> {
        self.mesh.get_or_init(|| Mesh::first_in(self.parsed_text())).as_ref().or(self
            .options
            .measurements
            .mesh
            .as_ref())
    }

    /// Whether the first size of any input is unknown.
    pub fn has_unknown_batch(&self) -> bool {
        !self.model.graphs.is_empty() && self.batched_inputs().next().is_some()
    }

    /// The same with a batch of one, if the batch's size is unknown and the source is printed. Ids stay the same.
    pub fn for_one_example(&self) -> Option<Self> {
        let source = self.with_source().filter(|_| self.has_unknown_batch())?;
        let mut options = self.options.clone();
        for (at, dims) in self.batched_inputs().filter(|&(at, _)| self.accepts_shape_override(at)) {
            let node = &self.model.names[self.model.node(at).name];
            let dims = [Some(1)].into_iter().chain(dims[1..].iter().map(|dim| dim.at_most())).collect();
            options.shape_overrides.retain(|tried| tried.node != node);
            options.shape_overrides.push(ShapeOverride { node: node.into(), dims });
        }
        let can_be_set = if self.declares_types() { self.has_one_unknown_size() } else { options != self.options };
        if !can_be_set {
            return None;
        }
        let mut document = source.revised(source.source.text().into(), &options);
        if self.declares_types() {
            document.model.types.assume_unknown_sizes(1);
        }
        Some(document)
    }

    fn batched_inputs(&self) -> impl Iterator<Item = (NodeRef, &[Dim])> {
        let main = CallFrame::root(&self.model, GraphId::MAIN);
        let inputs = main
            .graph()
            .ids()
            .filter(move |&node| main.graph()[node].kind == OpKind::Input)
            .map(move |node| main.typed(node));
        inputs.filter_map(|input| Some((input.at, input.output().filter(|dims| dims.first() == Some(&Dim::Unknown))?)))
    }

    /// Whether every unknown size can be taken for the batch's: no type has two, and no node merges or joins them.
    fn has_one_unknown_size(&self) -> bool {
        let unknown = |dims: &[Dim]| dims.iter().filter(|&&dim| dim == Dim::Unknown).count();
        let keeps_it = |at: NodeRef| {
            let (node, typed) = (self.model.node(at), CallFrame::root(&self.model, at.graph).typed(at.node));
            let Some((input, output)) = typed.input(0).zip(typed.output()).filter(|(_, it)| unknown(it) > 0) else {
                return true;
            };
            let rest = |dims: &[Dim]| dims.iter().filter_map(|dim| dim.at_most()).fold(1, u64::saturating_mul);
            node.kind != OpKind::Movement || output.len() >= input.len() || rest(input) == rest(output)
        };
        self.model
            .types
            .all()
            .iter()
            .all(|ty| !matches!(ty, Type::Tensor { dims: Some(dims), .. } if unknown(dims) > 1))
            && self.model.node_refs().all(keeps_it)
    }

    /// `None` if the bytes are no profile, or one that holds no module.
    pub(super) fn from_profile(bytes: &[u8], options: &Options) -> Option<Self> {
        let (mut modules, profile) = match measurements::is_xplane(bytes).then(|| measurements::modules_of(bytes))? {
            Ok(found) => found,
            Err(reason) => return Some(Self::unreadable(Diagnostic::error(codes::UNREADABLE, reason), options)),
        };
        let listed =
            |module: &ProfiledModule| Embedded { name: module.name.clone(), line: 0, wrapping: Wrapping::Profile };
        let mut contents = Contents { modules: modules.iter().map(listed).collect(), chosen: 0 };
        contents.chosen = options.module.as_deref().and_then(|wanted| contents.position_of(wanted)).unwrap_or(0);
        let proto = Rc::new(std::mem::take(&mut modules.get_mut(contents.chosen)?.proto));
        let document = Self::from_binary_bytes(&proto, options)?;
        Some(Self { contents, own_profile: document.own_part(profile).ok().map(Rc::new), ..document })
    }

    fn nodes_by_name(&self) -> FxHashMap<Symbol, NodeRef> {
        self.model.node_refs().map(|at| (self.model.node(at).name, at)).collect()
    }

    fn objection_to(&self, assignment: &Assignment) -> Option<String> {
        let (model, nodes, mut defined) = (&self.model, self.nodes_by_name(), FxHashSet::default());
        for (name, bytes) in &assignment.values {
            let Some(&at) = model.names.find(name).and_then(|name| nodes.get(&name)) else {
                return Some(format!("there is no instruction `{}` here", clipped(name, 80)));
            };
            defined.insert(model.node(at).name);
            let graph = &model[at.graph];
            let is_tensor =
                |ty: &&_| matches!(model.types[**ty], Type::Tensor { .. }) && model.types.is_fully_known(**ty);
            let own =
                graph.outputs(at.node, &graph.typing).first().filter(is_tensor).and_then(|&ty| self.sizes().of(ty));
            // Elements of fewer than 8 bits may take a byte each, and some devices round sizes up.
            let fits = |(own, bytes): &(u64, u64)| {
                let is_narrow =
                    || model.types.bits(graph.outputs(at.node, &graph.typing)[0]).is_none_or(|bits| bits < 8);
                bytes == own
                    || bytes > own
                        && (is_narrow() || *bytes <= self.padded_bytes(at).unwrap_or(*own).next_multiple_of(256))
            };
            if let Some((own, bytes)) = own.zip(*bytes).filter(|sizes| !fits(sizes)) {
                return Some(format!("it gives `{name}` {}, and its shape takes {}", byte_size(bytes), byte_size(own)));
            }
        }
        let is_lacking = |&at: &NodeRef| {
            let node = model.node(at);
            let is_kernel = node.forwarding == Some(Forwarding::Fusion) || node.kind == OpKind::Contraction;
            let caller = || {
                model.value_flow().sole_caller(at.graph).map(|it| CallFrame::root(model, it.graph).typed(it.site.node))
            };
            let runs_alone = || {
                at.graph == GraphId::MAIN
                    || caller().is_some_and(|it| {
                        model.node(it.at).forwarding == Some(Forwarding::Loop) && self.storage(it) != Storage::Fused
                    })
            };
            is_kernel && !defined.contains(&node.name) && runs_alone()
        };
        let lacking = model.node_refs().find(is_lacking)?;
        Some(format!("it has no buffer for `{}`", clipped(&model.names[model.node(lacking).name], 80)))
    }

    /// The module of a profile that this is.
    fn own_part(&self, Profile { mut modules }: Profile) -> Result<ModuleProfile, String> {
        let (name, nodes) = (self.program().name, self.nodes_by_name());
        let Some(position) = modules
            .iter()
            .position(|it| it.module == name)
            .or_else(|| modules.iter().position(|it| name.is_empty() || it.module.is_empty()))
        else {
            let names: Vec<_> = modules.iter().take(3).map(|it| format!("`{}`", clipped(&it.module, 60))).collect();
            let more = if modules.len() > names.len() { " and others" } else { "" };
            return Err(format!(
                "it is of another module: it has {}{more}, and this is `{}`",
                names.join(", "),
                clipped(&name, 60)
            ));
        };
        let module = modules.swap_remove(position);
        let known =
            module.ops.iter().filter(|op| self.model.names.find(&op.0).is_some_and(|it| nodes.contains_key(&it)));
        // Programs often share a name, and XLA gives their fusions the same names too.
        let strangers = module.ops.len() - known.count();
        if 10 * strangers > module.ops.len() {
            let counts = format!("{} of its {}", grouped(strangers), counted(module.ops.len(), "instruction"));
            return Err(format!("it is of another module, or of this one after compiling: {counts} are not here"));
        }
        Ok(module)
    }
}
