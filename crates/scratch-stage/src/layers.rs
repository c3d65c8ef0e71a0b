//! The draw order of sprites and bubbles, from back to front.

use crate::drawable::DrawableId;
use crate::ordered_list::OrderedList;

/// A sprite or a sprite's bubble.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Layer(u32);

impl Layer {
    #[inline]
    fn sprite(id: DrawableId) -> Layer {
        Layer(id.0 << 1)
    }

    fn bubble(owner: DrawableId) -> Layer {
        Layer(owner.0 << 1 | 1)
    }

    pub(crate) fn owner(self) -> DrawableId {
        DrawableId(self.0 >> 1)
    }

    pub(crate) fn is_bubble(self) -> bool {
        self.0 & 1 == 1
    }
}

#[derive(Default)]
pub(crate) struct Layers {
    order: OrderedList<Layer>,
    /// The subsequence of bubbles. Only sprites move, so its order never changes.
    bubbles: OrderedList<Layer>,
}

impl Layers {
    pub(crate) fn iter(&self) -> impl Iterator<Item = Layer> {
        self.order.iter()
    }

    pub(crate) fn iter_sprites(&self) -> impl DoubleEndedIterator<Item = DrawableId> {
        self.order.iter().filter(|layer| !layer.is_bubble()).map(Layer::owner)
    }

    /// Returns the number of sprites and bubbles behind sprite `id`.
    pub(crate) fn get_index(&self, id: DrawableId) -> Option<usize> {
        self.order.index_of(Layer::sprite(id))
    }

    /// Returns the number of sprites behind sprite `id`.
    pub(crate) fn get_sprite_index(&self, id: DrawableId) -> Option<usize> {
        let index = self.get_index(id)?;
        // Binary search for the number of bubbles behind the sprite.
        let (mut low, mut high) = (0, self.bubbles.len());
        while low < high {
            let middle = low.midpoint(high);
            if self.order.index_of(self.bubbles.get(middle)?)? < index {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        Some(index - low)
    }

    pub(crate) fn push_sprite(&mut self, id: DrawableId) {
        self.order.push(Layer::sprite(id));
    }

    pub(crate) fn insert_sprite_behind(&mut self, id: DrawableId, anchor: DrawableId) {
        self.order.insert_before(Layer::sprite(anchor), Layer::sprite(id));
    }

    pub(crate) fn remove_sprite(&mut self, id: DrawableId) {
        self.order.remove(Layer::sprite(id));
    }

    pub(crate) fn push_bubble(&mut self, owner: DrawableId) {
        self.order.push(Layer::bubble(owner));
        self.bubbles.push(Layer::bubble(owner));
    }

    pub(crate) fn remove_bubble(&mut self, owner: DrawableId) {
        self.order.remove(Layer::bubble(owner));
        self.bubbles.remove(Layer::bubble(owner));
    }

    /// Moves sprite `id` forward by `offset` layers, or backward if it is negative, stopping at either end.
    pub(crate) fn move_sprite(&mut self, id: DrawableId, offset: f64) {
        let layer = Layer::sprite(id);
        if !(offset.is_nan() || (offset >= 0.0 && self.order.last() == Some(layer))) {
            self.order.move_item(layer, |index| (index as f64 + offset) as usize);
        }
    }
}
