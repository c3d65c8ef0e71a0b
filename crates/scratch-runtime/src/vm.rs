//! The runtime's side of the context of generated code, and the frames that a yield saves.
//!
//! A *frame* is what a function needs to resume: a resume point and that point's words. Generated code writes it to
//! its thread's `current_frame`. Only if a caller has to write one too does it move to the thread's `saved_frames`.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::{Arc, Mutex};

use loopsignal_abi::{PointKind, ResumePoint, SharedVmContext, VmContext};

use crate::call_history::CallHistories;
use crate::interrupt::InterruptHandle;
use crate::scheduler::Thread;

/// How much native stack generated code may use before its frames move to the heap.
const NATIVE_STACK_BYTES: u64 = 512 << 10;

/// What a runtime needs to know about a program's code. Script `n` is function `n`.
#[derive(Clone)]
pub struct Linkage {
    /// The context that the code is linked with.
    pub context: SharedVmContext,
    /// Its resume points.
    pub points: Vec<ResumePoint>,
    /// For each script with an edge hat, the function that evaluates the hat.
    pub conditions: Vec<Option<u32>>,
}

pub(crate) struct Vm {
    pub linkage: Linkage,
    pub interrupts: InterruptHandle,
    pub call_histories: Arc<Mutex<CallHistories>>,
    /// The length of the largest frame.
    pub frame_word_count: usize,
    /// The callees' frames of a yield in progress, innermost first. Each is its words, then its point.
    pub unwound_frames: Vec<u64>,
}

impl Vm {
    pub fn new(linkage: Linkage) -> Self {
        Self {
            interrupts: InterruptHandle::new(linkage.context.interrupt()),
            call_histories: Arc::default(),
            frame_word_count: 1 + linkage.points.iter().map(|point| point.words as usize).max().unwrap_or(0),
            unwound_frames: Vec::new(),
            linkage,
        }
    }

    /// Returns the state of a worker whose code is linked with `context`.
    pub fn fork(&self, context: SharedVmContext) -> Self {
        Self {
            interrupts: self.interrupts.add_worker(context.interrupt()),
            call_histories: Arc::clone(&self.call_histories),
            ..Self::new(Linkage { context, ..self.linkage.clone() })
        }
    }

    #[inline]
    pub fn is_interrupted(&self) -> bool {
        self.linkage.context.word(VmContext::LIMIT).load(Relaxed) == u64::MAX
    }

    /// Clears the interrupt, by setting the stack limit relative to the caller's frame.
    pub fn reset_stack_limit(&self) {
        let stack_pointer = &raw const self as u64;
        self.linkage.context.word(VmContext::LIMIT).store(stack_pointer.saturating_sub(NATIVE_STACK_BYTES), SeqCst);
    }

    #[inline(always)]
    fn get_point(&self, index: u64) -> ResumePoint {
        self.linkage.points[index as usize]
    }

    /// Makes `thread`'s innermost frame its current one, and returns its resume point. Returns `None` if it has none.
    #[inline(always)]
    pub fn pop_frame(&self, thread: &mut Thread) -> Option<u32> {
        if std::mem::take(&mut thread.live_word_count) == 0 {
            let point = thread.saved_frames.pop()?;
            let start = thread.saved_frames.len() - self.get_point(point).words as usize;
            thread.current_frame[0] = point;
            (thread.current_frame[1..].iter_mut().zip(&thread.saved_frames[start..]))
                .for_each(|(word, &saved)| *word = saved);
            thread.saved_frames.truncate(start);
            thread.call_depth -= 1;
        }
        Some(thread.current_frame[0] as u32)
    }

    /// Copies a callee's frame, before its caller overwrites it.
    #[inline]
    pub fn unwind_frame(&mut self, thread: &Thread) {
        let point = thread.current_frame[0];
        let word_count = self.get_point(point).words as usize;
        thread.current_frame[1..=word_count].iter().for_each(|&word| self.unwound_frames.push(word));
        self.unwound_frames.push(point);
    }

    /// Leaves the only frame of a yield where it is, and returns the kind of its resume point.
    #[inline(always)]
    pub fn keep_current_frame(&self, thread: &mut Thread) -> PointKind {
        let point = self.get_point(thread.current_frame[0]);
        thread.live_word_count = 1 + point.words as usize;
        point.kind
    }

    /// Moves all frames of a yield to `thread`, and returns the kind of the innermost resume point.
    pub fn save_unwound_frames(&mut self, thread: &mut Thread) -> PointKind {
        self.unwind_frame(thread);
        let (mut kind, mut end) = (PointKind::Yield, self.unwound_frames.len());
        while end > 0 {
            let point = self.get_point(self.unwound_frames[end - 1]);
            let start = end - 1 - point.words as usize;
            self.unwound_frames[start..end].iter().for_each(|&word| thread.saved_frames.push(word));
            (kind, end, thread.call_depth) = (point.kind, start, thread.call_depth + 1);
        }
        self.unwound_frames.clear();
        kind
    }

    /// Returns the functions of `thread`'s saved frames, innermost first.
    pub fn iter_callers<'a>(&'a self, thread: &'a Thread) -> impl Iterator<Item = u32> + 'a {
        let mut frames = &thread.saved_frames[..];
        std::iter::from_fn(move || {
            let (&point, earlier) = frames.split_last()?;
            let point = self.get_point(point);
            frames = &earlier[..earlier.len() - point.words as usize];
            Some(point.function)
        })
    }
}
