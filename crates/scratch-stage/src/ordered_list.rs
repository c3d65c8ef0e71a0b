//! An order-maintenance list: a counted B-tree with a map from each item to its leaf.

use std::hash::Hash;
use std::ops::Range;

use rustc_hash::FxHashMap;

/// Scratch's 300 clones fit in one leaf, where a vectorised search is faster than any tree.
const LEAF_CAPACITY: usize = if cfg!(test) { 4 } else { 512 };
const BRANCH_CAPACITY: usize = if cfg!(test) { 3 } else { 16 };

type NodeIndex = u32;

/// The initial root. Its items have no entry in `OrderedList::leaves`, so a short list hashes nothing.
const FIRST_LEAF: NodeIndex = 0;

/// A sequence of distinct items. Inserting, removing, moving and finding an item, by value or by index, take
/// amortised O(log n) time, and iterating takes about as long as over a slice.
#[derive(Clone, Debug)]
pub struct OrderedList<T> {
    /// Nodes are never merged or freed individually: the tree is rebuilt when it becomes sparse.
    nodes: Vec<Node<T>>,
    root: NodeIndex,
    leaves: FxHashMap<T, NodeIndex>,
}

/// A branch if it has `children`, and otherwise a leaf.
#[derive(Clone, Debug)]
struct Node<T> {
    parent: Option<NodeIndex>,
    /// The number of items in the subtree.
    item_count: usize,
    children: Vec<NodeIndex>,
    items: Vec<T>,
}

/// A leaf, and an offset into its items.
type Position = (NodeIndex, usize);

impl<T> Default for OrderedList<T> {
    fn default() -> Self {
        let leaf = Node { parent: None, item_count: 0, children: Vec::new(), items: Vec::new() };
        Self { nodes: vec![leaf], root: FIRST_LEAF, leaves: FxHashMap::default() }
    }
}

impl<T: Copy + Eq + Hash> FromIterator<T> for OrderedList<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut list = Self::default();
        items.into_iter().for_each(|item| list.push(item));
        list
    }
}

impl<T: Copy + Eq + Hash> OrderedList<T> {
    /// Returns the number of items.
    #[inline]
    pub fn len(&self) -> usize {
        self.node(self.root).item_count
    }

    /// Returns whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Returns the item at `index`.
    #[inline]
    pub fn get(&self, index: usize) -> Option<T> {
        let (leaf, offset) = self.find_index(index);
        self.node(leaf).items.get(offset).copied()
    }

    /// Returns the last item.
    #[inline]
    pub fn last(&self) -> Option<T> {
        self.get(self.len().checked_sub(1)?)
    }

    /// Returns the index of `item`.
    pub fn index_of(&self, item: T) -> Option<usize> {
        self.find_item(item).map(|position| self.get_index(position))
    }

    /// Iterates over the items in order.
    #[inline]
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = T> + Clone {
        Leaves { list: self, indices: 0..self.len() }.flatten().copied()
    }

    /// Appends `item`, which must not be in the list.
    pub fn push(&mut self, item: T) {
        self.insert(self.len(), item);
    }

    /// Inserts `item`, which must not be in the list, at `index`. Panics if `index` exceeds the length.
    pub fn insert(&mut self, index: usize, item: T) {
        self.insert_at(self.find_index(index), item);
    }

    /// Inserts `item`, which must not be in the list, just before `anchor`, or at index 0 if `anchor` is absent.
    pub fn insert_before(&mut self, anchor: T, item: T) {
        self.insert_at(self.find_item(anchor).unwrap_or_else(|| self.find_index(0)), item);
    }

    /// Removes `item`, and returns whether it was present.
    pub fn remove(&mut self, item: T) -> bool {
        self.find_item(item).map(|position| self.remove_at(position)).is_some()
    }

    /// Moves `item` to the index that `get_destination` returns for its current index, clamped to the last index.
    /// Returns whether the order changed.
    #[inline]
    pub fn move_item(&mut self, item: T, get_destination: impl FnOnce(usize) -> usize) -> bool {
        let Some((leaf, offset)) = self.find_item(item) else {
            return false;
        };
        let source = self.get_index((leaf, offset));
        let destination = get_destination(source).min(self.len() - 1);
        let items = &mut self.node_mut(leaf).items;
        match (offset + destination).checked_sub(source).filter(|&new_offset| new_offset < items.len()) {
            Some(new_offset) => {
                if new_offset > offset {
                    items.copy_within(offset + 1..=new_offset, offset);
                } else {
                    items.copy_within(new_offset..offset, new_offset + 1);
                }
                items[new_offset] = item;
            }
            None => {
                self.remove_at((leaf, offset));
                self.insert(destination, item);
            }
        }
        destination != source
    }

    #[inline]
    fn node(&self, index: NodeIndex) -> &Node<T> {
        &self.nodes[index as usize]
    }

    #[inline]
    fn node_mut(&mut self, index: NodeIndex) -> &mut Node<T> {
        &mut self.nodes[index as usize]
    }

    /// Returns the position of `index`. An index past the last item maps to an offset past the last leaf's items.
    #[inline]
    fn find_index(&self, mut index: usize) -> Position {
        let mut node = self.root;
        while let Some((&last_child, children)) = self.node(node).children.split_last() {
            node = last_child;
            for &child in children {
                let Some(remainder) = index.checked_sub(self.node(child).item_count) else {
                    node = child;
                    break;
                };
                index = remainder;
            }
        }
        (node, index)
    }

    #[inline]
    fn find_item(&self, item: T) -> Option<Position> {
        const CHUNK_LENGTH: usize = 32;
        let leaf = self.leaves.get(&item).copied().unwrap_or(FIRST_LEAF);
        let items = &self.node(leaf).items;
        // A fold has no early exit, so it is vectorised.
        let contains_item = |chunk: &[T]| chunk.iter().fold(false, |found, &other| found | (other == item));
        let start = items.chunks(CHUNK_LENGTH).position(contains_item)? * CHUNK_LENGTH;
        Some((leaf, start + items[start..].iter().position(|&other| other == item)?))
    }

    #[inline]
    fn get_index(&self, (mut node, mut index): Position) -> usize {
        while let Some(parent) = self.node(node).parent {
            let preceding = self.node(parent).children.iter().take_while(|&&child| child != node);
            index += preceding.map(|&child| self.node(child).item_count).sum::<usize>();
            node = parent;
        }
        index
    }

    fn insert_at(&mut self, (leaf, offset): Position, item: T) {
        self.node_mut(leaf).items.insert(offset, item);
        if leaf != FIRST_LEAF {
            self.leaves.insert(item, leaf);
        }
        self.update_counts(leaf, 1);
        if self.node(leaf).items.len() > LEAF_CAPACITY {
            self.split_node(leaf);
        }
    }

    fn remove_at(&mut self, (leaf, offset): Position) {
        let item = self.node_mut(leaf).items.remove(offset);
        if leaf != FIRST_LEAF {
            self.leaves.remove(&item);
        }
        self.update_counts(leaf, -1);
        // A rebuilt tree has at most half this many nodes, so rebuilding takes amortised O(log n) time.
        if (self.nodes.len() - 1) * LEAF_CAPACITY > 8 * self.len() {
            *self = self.iter().collect();
        }
    }

    /// Adds `difference` to the item count of `leaf` and of its ancestors.
    #[inline]
    fn update_counts(&mut self, leaf: NodeIndex, difference: isize) {
        let mut next = Some(leaf);
        while let Some(index) = next {
            let node = self.node_mut(index);
            node.item_count = node.item_count.wrapping_add_signed(difference);
            next = node.parent;
        }
    }

    /// Moves the second half of the node at `index` into a new sibling.
    #[cold]
    fn split_node(&mut self, index: NodeIndex) {
        let parent = self.node(index).parent.unwrap_or_else(|| self.add_root());
        let sibling = self.nodes.len() as NodeIndex;
        let node = self.node_mut(index);
        let items = node.items.split_off(node.items.len() / 2);
        let children = node.children.split_off(node.children.len() / 2);
        self.leaves.extend(items.iter().map(|&item| (item, sibling)));
        let mut item_count = items.len();
        for &child in &children {
            self.node_mut(child).parent = Some(sibling);
            item_count += self.node(child).item_count;
        }
        self.node_mut(index).item_count -= item_count;
        self.nodes.push(Node { parent: Some(parent), item_count, children, items });

        let siblings = &mut self.node_mut(parent).children;
        siblings.insert(siblings.iter().take_while(|&&child| child != index).count() + 1, sibling);
        if siblings.len() > BRANCH_CAPACITY {
            self.split_node(parent);
        }
    }

    fn add_root(&mut self) -> NodeIndex {
        let root = self.nodes.len() as NodeIndex;
        self.nodes.push(Node { parent: None, item_count: self.len(), children: vec![self.root], items: Vec::new() });
        self.node_mut(self.root).parent = Some(root);
        self.root = root;
        root
    }
}

/// Iterates over the leaves that hold `indices`, a range that starts and ends at leaf boundaries.
#[derive(Clone)]
struct Leaves<'a, T> {
    list: &'a OrderedList<T>,
    indices: Range<usize>,
}

impl<'a, T: Copy + Eq + Hash> Iterator for Leaves<'a, T> {
    type Item = &'a [T];

    #[inline]
    fn next(&mut self) -> Option<&'a [T]> {
        let items = &self.list.node(self.list.find_index(self.indices.clone().next()?).0).items;
        self.indices.start += items.len();
        Some(items)
    }
}

impl<T: Copy + Eq + Hash> DoubleEndedIterator for Leaves<'_, T> {
    #[inline]
    fn next_back(&mut self) -> Option<Self::Item> {
        let items = &self.list.node(self.list.find_index(self.indices.clone().next_back()?).0).items;
        self.indices.end -= items.len();
        Some(items)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::Index;

    use super::*;

    proptest! {
        #[test]
        fn behaves_like_a_vector(operations in prop::collection::vec((0..6, any::<Index>(), any::<Index>()), 0..300)) {
            let (mut list, mut expected) = (OrderedList::default(), Vec::new());
            for (new_item, (operation, first, second)) in operations.into_iter().enumerate() {
                let index = first.index(expected.len().max(1));
                let destination = second.index(expected.len() + 1);
                match (operation, expected.get(index).copied()) {
                    (0, Some(item)) => {
                        prop_assert!(list.remove(item) && !list.remove(item));
                        expected.remove(index);
                    }
                    (1 | 2, Some(item)) => {
                        let new_index = destination.min(expected.len() - 1);
                        prop_assert_eq!(list.move_item(item, |_| destination), new_index != index);
                        expected.remove(index);
                        expected.insert(new_index, item);
                    }
                    (3, Some(anchor)) => {
                        list.insert_before(anchor, new_item);
                        expected.insert(index, new_item);
                    }
                    _ => {
                        list.insert(destination, new_item);
                        expected.insert(destination, new_item);
                    }
                }
                prop_assert!(list.iter().eq(expected.iter().copied()));
            }
            prop_assert!(list.iter().rev().eq(expected.iter().rev().copied()));
            prop_assert_eq!((list.last(), list.get(expected.len())), (expected.last().copied(), None));
            for (index, &item) in expected.iter().enumerate() {
                prop_assert_eq!((list.get(index), list.index_of(item)), (Some(item), Some(index)));
            }
        }
    }

    #[test]
    fn node_count_is_proportional_to_length() {
        let mut list: OrderedList<u32> = (0..100).collect();
        for item in (0..100).cycle().take(10_000) {
            list.move_item(item, |_| usize::MAX);
        }
        assert!(list.nodes.len() < 250);
        assert!((0..100).all(|item| list.remove(item)));
        assert_eq!(list.nodes.len(), 1);
    }
}
