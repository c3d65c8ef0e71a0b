//! Lowers one function.
//!
//! A command is in *wake position* if what follows it depends on whether the thread has just been resumed from a
//! sleep. Scratch then skips the yield at the end of a loop, and forgets that a custom block was in warp mode.

mod bitwise;
mod calls;
mod commands;
mod data;
mod inputs;
mod loops;
mod operators;
mod outlining;
mod shared_inputs;
mod signals;

use loopsignal_mir::{BlockId, Builder, FuncId, Function, Label, LocalId, Module, Op, SourceLocation, Type, Val};
use scratch_ast::{Node, NodeId, ProcedureId, Program, SpriteId, with_stack_space};
use scratch_blocks::BlockSpec;

use crate::functions::{FunctionTable, Source};
use crate::imports::ImportTable;
use crate::slots::{Reporter, SlotTable};
use crate::summaries::Summaries;

/// What is the same for every function of a module.
pub(crate) struct ModuleInfo<'a> {
    pub program: &'a Program,
    pub slots: SlotTable,
    pub imports: ImportTable,
    pub summaries: Summaries<'a>,
}

#[derive(Clone, Copy)]
struct OpenLoop {
    label: Label,
    begin: BlockId,
    end: BlockId,
}

struct Lowerer<'a> {
    builder: Builder<'a>,
    program: &'a Program,
    slots: &'a SlotTable,
    imports: &'a ImportTable,
    summaries: &'a Summaries<'a>,
    functions: &'a mut FunctionTable,
    source: Source,
    sprite: SpriteId,
    parameters: Vec<LocalId>,
    /// The calls among the nearest entries of Scratch's stack, as `enter_call` numbers them.
    call_history: Option<LocalId>,
    is_warp: bool,
    is_outlined_loop: bool,
    /// The function's own loop comes first.
    open_loops: Vec<OpenLoop>,
    /// How many entries Scratch's stack would have above the call of this function.
    stack_depth: i64,
    /// How many enclosing loops and reporters of this function keep a local live across the yields inside them.
    live_range_depth: u32,
    /// In a polling loop, the local that is true while the time slice has had no effect.
    idle_flag: Option<LocalId>,
}

pub(crate) fn lower_function(
    info: &ModuleInfo<'_>,
    module: &Module,
    functions: &mut FunctionTable,
    id: FuncId,
) -> Function {
    let ModuleInfo { program, slots, imports, summaries } = info;
    let (source, part) = (functions.sources[id.index()], functions.take_part(id));
    let (sprite, title) = match source {
        Source::Script(script) | Source::Condition(script) => {
            (program.scripts[script].sprite, program.title(&program.scripts[script]))
        }
        Source::Procedure { procedure, .. } => (program[procedure].sprite, program[procedure].title()),
    };
    let mut function = Function::new(format!("{}: {title}", program[sprite].info.name.escape_debug()));
    let mut lowerer = Lowerer {
        builder: Builder::new(module, &mut function),
        program,
        slots,
        imports,
        summaries,
        functions,
        source,
        sprite,
        parameters: Vec::new(),
        call_history: None,
        is_warp: false,
        is_outlined_loop: false,
        open_loops: Vec::new(),
        stack_depth: 0,
        live_range_depth: 0,
        idle_flag: None,
    };
    match source {
        _ if let Some(part) = part => lowerer.lower_part(part),
        Source::Script(script) => lowerer.emit_function_body(|this| {
            this.lower_stack(&program.scripts[script].body, false);
            None
        }),
        Source::Condition(script) => {
            lowerer.builder.result = Some(slots.for_result(Reporter::HatCondition));
            lowerer.emit_function_body(|this| Some(this.lower_boxed_reporter(program.scripts[script].hat)));
        }
        Source::Procedure { procedure, from_warp } => lowerer.lower_definition(procedure, from_warp),
    }
    function
}

impl Lowerer<'_> {
    fn current_procedure(&self) -> Option<ProcedureId> {
        if let Source::Procedure { procedure, .. } = self.source { Some(procedure) } else { None }
    }

    /// Runs `lower` with the block `id` as the source location of what it emits.
    fn with_node<T>(&mut self, id: NodeId, lower: impl FnOnce(&mut Self, &Node) -> T) -> T {
        let (outer, program) = (std::mem::replace(&mut self.builder.origin, SourceLocation(id.0)), self.program);
        let result = with_stack_space(|| lower(self, &program[id]));
        self.builder.origin = outer;
        result
    }

    /// Calls an intrinsic that has a result.
    fn call_intrinsic(&mut self, intrinsic: &BlockSpec, args: &[Val]) -> Val {
        self.builder.op(Op::Runtime(self.imports.for_intrinsic(intrinsic)), args)
    }

    /// Calls an intrinsic that takes no arguments, for its effect.
    fn run_intrinsic(&mut self, intrinsic: &BlockSpec) {
        self.builder.push(Op::Runtime(self.imports.for_intrinsic(intrinsic)), &[]);
    }

    /// Returns a new local that holds `value`.
    fn create_local(&mut self, value: Val) -> LocalId {
        let value_type = self.builder.type_of(value);
        let local = self.builder.add_local(value_type);
        self.store_local(local, value);
        local
    }

    fn store_local(&mut self, local: LocalId, value: Val) {
        self.builder.push(Op::LocalSet(local), &[value]);
    }

    fn load_local(&mut self, local: LocalId) -> Val {
        self.builder.op(Op::LocalGet(local), &[])
    }

    /// Converts a result of any type to a Scratch value.
    fn box_value(&mut self, value: Val) -> Val {
        match self.builder.type_of(value) {
            Type::Bool => self.builder.op(Op::BoxBool, &[value]),
            Type::Int => self.builder.op(Op::ToFloat, &[value]),
            _ => value,
        }
    }
}
