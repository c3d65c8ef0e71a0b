//! The keys of targets and threads. A key matches nothing once its target or thread is gone.

slotmap::new_key_type! {
    /// The stage, a sprite or a clone.
    pub struct TargetId;
    pub(crate) struct ThreadId;
}
