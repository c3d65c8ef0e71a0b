//! Debug info for listings. An instruction's line number is its [`SourceLocation`], and each loop is a lexical scope.

use std::collections::HashMap;

use inkwell::context::Context;
use inkwell::debug_info::{
    AsDIScope, DIFile, DIFlags, DIFlagsConstants, DILocation, DIScope, DWARFEmissionKind, DWARFSourceLanguage,
    DebugInfoBuilder, debug_metadata_version,
};
use inkwell::module::{FlagBehavior, Module};
use inkwell::values::FunctionValue;
use loopsignal_mir::analysis::LoopTree;
use loopsignal_mir::{Function, Role, SourceLocation};

/// The name of the source file, which is the output of `pounce emit --format blocks`.
const FILE_NAME: &str = "blocks";

/// Builds the debug info of one module.
pub(crate) struct DebugInfo<'ctx> {
    context: &'ctx Context,
    builder: DebugInfoBuilder<'ctx>,
    file: DIFile<'ctx>,
}

impl<'ctx> DebugInfo<'ctx> {
    pub fn new(context: &'ctx Context, module: &Module<'ctx>) -> Self {
        let version = context.i32_type().const_int(debug_metadata_version().into(), false);
        module.add_basic_value_flag("Debug Info Version", FlagBehavior::Warning, version);
        let (language, kind) = (DWARFSourceLanguage::C, DWARFEmissionKind::LineTablesOnly);
        let (builder, compile_unit) = module.create_debug_info_builder(
            true, language, FILE_NAME, "", "", false, "", 0, "", kind, 0, false, false, "", "",
        );
        Self { context, builder, file: compile_unit.get_file() }
    }

    /// Attaches a subprogram for `function` to `definition`, and returns the scope of each block of `function`.
    pub fn create_scopes(&self, function: &Function, definition: FunctionValue<'ctx>) -> Vec<DIScope<'ctx>> {
        let Self { builder, file, .. } = self;
        let (name, ty) = (&function.name, builder.create_subroutine_type(*file, None, &[], DIFlags::ZERO));
        let subprogram = builder.create_function(
            file.as_debug_info_scope(),
            name,
            None,
            *file,
            0,
            ty,
            false,
            true,
            0,
            DIFlags::ZERO,
            false,
        );
        definition.set_subprogram(subprogram);

        // Reverse postorder visits a loop's header before its other blocks and its inner loops.
        let (loops, mut loop_scopes) = (LoopTree::new(function), HashMap::new());
        let mut block_scopes = Vec::new();
        for block in function.block_ids() {
            let get_scope =
                |label: Option<_>| label.map_or(subprogram.as_debug_info_scope(), |label| loop_scopes[&label]);
            block_scopes.push(if let Role::Begin(label) = function[block].role {
                let line = function[block].insts.first().map_or(0, |inst| inst.origin.0);
                let scope =
                    builder.create_lexical_block(get_scope(loops.parent(label)), *file, line, 0).as_debug_info_scope();
                loop_scopes.insert(label, scope);
                scope
            } else {
                get_scope(loops.innermost(block))
            });
        }
        block_scopes
    }

    pub fn create_location(&self, SourceLocation(line): SourceLocation, scope: DIScope<'ctx>) -> DILocation<'ctx> {
        self.builder.create_debug_location(self.context, line, 0, scope, None)
    }

    pub fn finalize(self) {
        self.builder.finalize();
    }
}
