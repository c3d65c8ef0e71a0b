//! Instruments calls with probes, from which another thread reconstructs the call stack.
//!
//! Each strongly connected component of the call graph has one probe. Its value identifies the running function and
//! its callee outside the component. Recursion therefore appears as one frame, and direct recursion has no overhead.

use loopsignal_mir::analysis::find_sccs;
use loopsignal_mir::{FuncId, Function, Inst, Module, Op, SourceLocation};
use scratch_lower::Source;

#[derive(Clone, Copy)]
struct CallSite {
    function: FuncId,
    callee: Option<FuncId>,
}

pub struct CallSites {
    /// The script or custom block of each function.
    pub sources: Vec<Source>,
    probe_by_function: Vec<u32>,
    /// Indexed by a probe's value minus 1. A value of 0 means that the component's entry function is running.
    sites: Vec<CallSite>,
}

fn get_callee(inst: &Inst) -> Option<FuncId> {
    if let Op::Call(callee) = inst.op { Some(callee) } else { None }
}

impl CallSites {
    /// Adds probes to `module`, which must have none.
    pub fn instrument(module: &mut Module, sources: Vec<Source>) -> Self {
        let get_callees = |function: &Function| function.insts().filter_map(get_callee).map(FuncId::index).collect();
        let sccs = find_sccs(&module.functions.iter().map(get_callees).collect::<Vec<_>>());
        let mut call_sites = Self { probe_by_function: vec![0; sources.len()], sources, sites: Vec::new() };
        for (probe, scc) in (0..).zip(&sccs) {
            // The components are in reverse topological order, so every callee already has its probe.
            scc.iter().for_each(|&member| call_sites.probe_by_function[member] = probe);
            for &member in scc {
                call_sites.instrument_function(FuncId(member as u32), &mut module.functions[member], scc.len() > 1);
            }
        }
        module.probes = sccs.len() as u32;
        call_sites
    }

    fn get_probe(&self, function: FuncId) -> u32 {
        self.probe_by_function[function.index()]
    }

    fn create_probe_store(&mut self, site: CallSite, origin: SourceLocation) -> Inst {
        self.sites.push(site);
        let op = Op::Probe(self.get_probe(site.function), self.sites.len() as u32);
        Inst { op, args: Default::default(), result: None, origin }
    }

    fn instrument_function(&mut self, id: FuncId, function: &mut Function, shares_probe: bool) {
        let mark_running = self.create_probe_store(CallSite { function: id, callee: None }, SourceLocation::default());
        for block in &mut function.blocks {
            for inst in std::mem::take(&mut block.insts) {
                let callee = get_callee(&inst).filter(|&callee| callee != id);
                if callee.is_some_and(|callee| self.get_probe(callee) != self.get_probe(id)) {
                    block.insts.push(self.create_probe_store(CallSite { function: id, callee }, inst.origin));
                }
                block.insts.push(inst);
                block.insts.extend(callee.map(|_| mark_running.clone()));
            }
        }
        for entry_block in function.roots().filter(|_| shares_probe).collect::<Vec<_>>() {
            function[entry_block].insts.insert(0, mark_running.clone());
        }
    }

    /// Returns the call stack below `entry_function`, outermost first, from the values that `read_probe` returns.
    pub fn reconstruct_stack(&self, entry_function: FuncId, read_probe: impl Fn(u32) -> u64) -> Vec<FuncId> {
        let (mut stack, mut next) = (Vec::new(), Some(entry_function));
        while let Some(function) = next {
            let site = (read_probe(self.get_probe(function)) as usize).checked_sub(1).map(|index| self.sites[index]);
            stack.push(function);
            stack.extend(site.map(|site| site.function).filter(|&running| running != function));
            next = site.and_then(|site| site.callee);
        }
        stack
    }
}
