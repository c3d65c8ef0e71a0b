//! What extensions can ask about the running target's drawable.

use super::GlobalContext;

impl GlobalContext {
    /// Returns the running target's index from the back, among the stage, the pen layer, the sprites and their bubbles.
    pub fn get_draw_index(&self) -> usize {
        self.state.world.stage.get_draw_list_index(self.target().drawable)
    }
}
