//! The functions and resume points that have been declared so far.

use loopsignal_mir::{FuncId, PointId, PointKind};
use rustc_hash::FxHashMap;
use scratch_ast::{NodeId, ProcedureId};

/// What a function was lowered from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// The script at this index.
    Script(usize),
    /// The edge hat of the script at this index.
    Condition(usize),
    /// A custom block, specialised for its caller's mode.
    Procedure {
        /// The custom block.
        procedure: ProcedureId,
        /// Whether the caller is in warp mode, or its mode makes no difference.
        from_warp: bool,
    },
}

/// Blocks that are outlined into a function of their own.
pub(crate) enum PartBody {
    Commands(Vec<NodeId>),
    Loop(NodeId),
    Reporter(NodeId),
}

/// An outlined part, with the state of lowering at its call.
pub(crate) struct Part {
    pub body: PartBody,
    pub takes_call_history: bool,
    pub is_warp: bool,
    pub stack_depth: i64,
}

#[derive(Default)]
pub(crate) struct FunctionTable {
    pub sources: Vec<Source>,
    pub resume_points: Vec<PointKind>,
    specializations: FxHashMap<Source, FuncId>,
    /// The parts that have not been lowered yet.
    parts: FxHashMap<FuncId, Part>,
}

impl FunctionTable {
    /// Returns the function for `source`, declaring it on the first call.
    pub fn declare(&mut self, source: Source) -> FuncId {
        *self.specializations.entry(source).or_insert_with(|| {
            self.sources.push(source);
            FuncId(self.sources.len() as u32 - 1)
        })
    }

    pub fn declare_part(&mut self, source: Source, part: Part) -> FuncId {
        let function = FuncId(self.sources.len() as u32);
        self.sources.push(source);
        self.parts.insert(function, part);
        function
    }

    pub fn take_part(&mut self, function: FuncId) -> Option<Part> {
        self.parts.remove(&function)
    }

    pub fn declare_resume_point(&mut self, kind: PointKind) -> PointId {
        self.resume_points.push(kind);
        PointId(self.resume_points.len() as u32 - 1)
    }
}
