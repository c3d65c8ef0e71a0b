//! Hashes a module by content, for the code cache. No address or hash-map order enters the hash.

use std::hash::{Hash, Hasher};

use super::ids::Val;
use super::module::Module;

impl Hash for Module {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.slots, &self.imports, &self.points, self.probes, self.functions.len()).hash(state);
        for function in &self.functions {
            (&function.name, function.level, &function.blocks, &function.resumes, function.result, &function.locals)
                .hash(state);
            for value in (0..function.value_count() as u32).map(Val) {
                (function.type_of(value), function.bits_of(value)).hash(state);
                if let Some(string) = function.literal_of(value).filter(|literal| literal.is_string()) {
                    self.heap.text(string).units().iter().collect::<Vec<u16>>().hash(state);
                }
            }
        }
    }
}
