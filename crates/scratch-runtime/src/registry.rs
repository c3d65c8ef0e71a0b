//! The one registry of blocks, their functions and the extensions that own them.

use std::fmt;
use std::sync::Arc;

use loopsignal_abi::Export;
use rustc_hash::{FxHashMap, FxHashSet};
use scratch_ast::{Program, Subject};
use scratch_blocks::{BlockRegistry, BlockSpec};

use crate::blocks::list_core_functions;
use crate::context::{ActiveExtensions, Extension, Hooks};
use crate::type_map::TypeMap;

/// Each active extension needs a bit of a target's `move_listeners`.
const MAX_EXTENSIONS: usize = u128::BITS as usize;

type CreateState = dyn Fn(&Program, &mut TypeMap) + Send + Sync;

#[derive(Clone)]
struct RegisteredExtension {
    specs: &'static [&'static BlockSpec],
    hooks: Hooks,
    create_state: Arc<CreateState>,
}

/// The blocks that a project may use, and every function that generated code can call.
#[derive(Clone)]
pub struct Registry {
    blocks: BlockRegistry,
    functions: FxHashMap<&'static str, Export>,
    extensions: Vec<RegisteredExtension>,
}

impl Registry {
    /// Returns a registry of the core blocks, with no extension.
    pub fn core() -> Self {
        Self { blocks: BlockRegistry::core(), functions: list_core_functions().collect(), extensions: Vec::new() }
    }

    /// Adds the extension `E`. Each run of a project that uses it calls `create` once.
    ///
    /// # Panics
    /// If one of its opcodes is already registered, or there are 128 extensions.
    #[must_use]
    pub fn with<E: Extension>(mut self, create: impl Fn(&Program) -> E + Send + Sync + 'static) -> Self {
        assert!(self.extensions.len() < MAX_EXTENSIONS, "a registry holds at most {MAX_EXTENSIONS} extensions");
        let blocks = E::blocks();
        self.blocks.extend(blocks.specs);
        self.blocks.add_extension_info(E::INFO);
        for (spec, function) in blocks.functions {
            assert!(self.functions.insert(spec.opcode, function).is_none(), "the opcode {} is reserved", spec.opcode);
        }
        let create_state =
            move |program: &Program, states: &mut TypeMap| _ = states.get_or_insert_with::<E, E>(|| create(program));
        self.extensions.push(RegisteredExtension {
            specs: blocks.specs,
            hooks: Hooks::of::<E>(),
            create_state: Arc::new(create_state),
        });
        self
    }

    /// Returns the declarations of its blocks.
    pub fn blocks(&self) -> &BlockRegistry {
        &self.blocks
    }

    /// Returns the function that an import called `name` links to. A block's is named after its opcode.
    pub fn find_function(&self, name: &str) -> Option<Export> {
        self.functions.get(name).cloned()
    }

    /// Creates the extensions whose blocks `program`'s scripts or monitors use.
    pub(crate) fn activate_extensions(&self, program: &Program) -> ActiveExtensions {
        let monitored = program.monitors.iter().filter_map(|monitor| match monitor.subject {
            Subject::Reporter(spec, _) => Some(spec),
            _ => None,
        });
        let used: FxHashSet<_> =
            program.nodes.iter().map(|node| node.block).chain(monitored).map(std::ptr::from_ref).collect();
        let mut active = ActiveExtensions::default();
        for extension in &self.extensions {
            if extension.specs.iter().any(|&spec| used.contains(&std::ptr::from_ref(spec))) {
                (extension.create_state)(program, &mut active.states);
                active.hooks.push(extension.hooks);
            }
        }
        active
    }
}

impl fmt::Debug for Registry {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Registry").field("block_count", &self.blocks.specs().len()).finish_non_exhaustive()
    }
}
